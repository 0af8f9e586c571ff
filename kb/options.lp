% Options that the evidence rules out. The comment right above a rule words it in proofs.
%
% A run states, for a requirement R and a sourced figure F on an option O:
%   required_at_least(R), required_above(R), required_at_most(R) or required_below(R)
%   amount(required_figure, R, Unit, Rank)
%   figure_on(F, O, R) and amount(option_figure, F, Unit, Rank)

% A figure meets "at least" if it is no lower than the requirement.
good_enough(O, R) :- figure_on(F, O, R), required_at_least(R),
    amount(required_figure, R, U, T), amount(option_figure, F, U, M), M >= T.
% A figure meets "more than" if it is higher than the requirement.
good_enough(O, R) :- figure_on(F, O, R), required_above(R),
    amount(required_figure, R, U, T), amount(option_figure, F, U, M), M > T.
% A figure meets "at most" if it is no higher than the requirement.
good_enough(O, R) :- figure_on(F, O, R), required_at_most(R),
    amount(required_figure, R, U, T), amount(option_figure, F, U, M), M <= T.
% A figure meets "less than" if it is lower than the requirement.
good_enough(O, R) :- figure_on(F, O, R), required_below(R),
    amount(required_figure, R, U, T), amount(option_figure, F, U, M), M < T.

% An option is ruled out if it has figures for a requirement and none of them meets it.
ruled_out(O) :- figure_on(F, O, R), amount(required_figure, R, U, _),
    amount(option_figure, F, U, _), not good_enough(O, R).

% reads good_enough(O, R): O meets the requirement
% reads figure_on(F, O, R): there is a figure on O for the requirement
