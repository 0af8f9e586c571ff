"""The ways in which an English sentence can be read as logic.

Left free, a small model drops and invents words. So code lists the readings that use each word
once and respect the logical words, and the model chooses: where a name ends and a verb begins,
whether a noun is one thing or any, and what an "and" or an "it" belongs to. Only closed classes
of words are known here.
"""
