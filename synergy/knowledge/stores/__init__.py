"""The claim graph on either engine. It is an index of the journal, and can always be rebuilt."""
