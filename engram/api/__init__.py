"""Transports. They translate; every decision is the service's."""
