"""Writes all the graphs as one network: GraphML, node-link JSON, Neo4j import files or JSON-LD."""
