% A part that was healthy is ruled out as the cause.
ruled_out(Part) :- healthy(Part).
