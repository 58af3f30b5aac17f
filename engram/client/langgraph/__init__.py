"""Engram for LangGraph. It needs the `langgraph` extra."""

from engram.client.langgraph.nodes import LoadFacts, SaveFacts
from engram.client.langgraph.store import EngramStore

__all__ = ["EngramStore", "LoadFacts", "SaveFacts"]
