"""Who is related to what: entities, their relations, and questions over several hops."""
