"""The Python client and its adapters. Importing it loads no server dependency."""
