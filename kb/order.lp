% Things in order. Each thing on a scale takes a place, and 1 is the top.
%
% The compiler writes:
%   _on(Scale, Thing)
%   _places(Scale, Most)        more places than this would change no answer
%   _covers(Atom, Scale, Size)  a group that has everything on the scale
%   _place(Scale, N)            a place that is named. -1 is the last

% Without a group there may be things that nobody has named, and ties.
1 { _size(S, 1..Most) } 1 :- _places(S, Most).
1 { _at(S, T, 1..N) } 1 :- _on(S, T), _size(S, N).
_closed(S) :- _covers(Group, S, _), _holds((Group, "yes")).
:- _covers(Group, S, N), _holds((Group, "yes")), _size(S, M), M > N.
_tied(S, I) :- _places(S, Most), I = 1..Most, 2 { _at(S, T, I) : _on(S, T) }.
:- _closed(S), _tied(S, _).

_mirror(S, R) :- _holds((is("opposite_scales", (S, R)), "yes")).
:- _mirror(S, R), _size(S, N), not _size(R, N).
:- _mirror(S, R), _size(S, N), _at(S, T, I), not _at(R, T, N + 1 - I).

_within(S, T, I..Most) :- _at(S, T, I), _places(S, Most).
_ahead(A, B, S) :- _at(S, A, I), _on(S, B), not _within(S, B, I).
_holds((is("outranks", (A, B, S)), "yes")) :- _ahead(A, B, S).
_holds((is("outranks", (A, B, S)), "no")) :- _on(S, A), _on(S, B), not _ahead(A, B, S).

_has(T, S, P) :- _place(S, P), _at(S, T, P), not _tied(S, P).
_has(T, S, P) :- _place(S, P), P < 0, _size(S, N), _at(S, T, N + 1 + P), not _tied(S, N + 1 + P).
_holds((is("ranked", (T, S, P)), "yes")) :- _has(T, S, P).
_holds((is("ranked", (T, S, P)), "no")) :- _on(S, T), _place(S, P), not _has(T, S, P).

#defined _covers/3. #defined _place/2.
