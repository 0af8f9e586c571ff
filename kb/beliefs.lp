% What follows from who said, heard and holds what.
%
% A run states, for members A and B, claims C and D, and a private source E:
%   member(A), claim(C)
%   said(A, C), heard(A, C), common(C) for what all were given
%   withdrawn(C), corrected(A, C) once A has been told so, replaced(C) by a later stance
%   against(C, D) for claims in one dispute, and for stances that favour different options
%   attributes(A, B, C) and denies(A, B, C): A takes B to believe C, or its opposite
%   holds(A, E), relevant(E) to the decision, shared(E)

knows(A, C) :- said(A, C).
knows(A, C) :- heard(A, C).
knows(A, C) :- member(A), common(C).

dropped(C) :- withdrawn(C).
dropped(C) :- replaced(C).
believes(A, C) :- said(A, C), not dropped(C).

unheard(A, C) :- member(A), claim(C), not knows(A, C), not dropped(C).
unshared(A, E) :- holds(A, E), relevant(E), not shared(E).
disagree(A, B, C, D) :- believes(A, C), believes(B, D), against(C, D), A < B.

outdated(A, C) :- member(A), knows(A, C), withdrawn(C), not common(C), not corrected(A, C).
outdated_view(A, B, C) :- attributes(A, B, C), said(B, C), dropped(C).
wrong_view(A, B, C) :- attributes(A, B, C), not said(B, C).
wrong_view(A, B, C) :- denies(A, B, C), believes(B, C).

#show unheard/2.
#show unshared/2.
#show disagree/4.
#show outdated/2.
#show outdated_view/3.
#show wrong_view/3.
