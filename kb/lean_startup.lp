% Hypotheses and the Lean Startup decision. The comment right above a rule words it in proofs.
%
% A run states, for a hypothesis H:
%   hypothesis(H)
%   at_least(H), above(H), at_most(H) or below(H)
%   amount(threshold, H, Unit, Rank)
%   amount(measurement, H, Unit, Rank), for each sourced measurement and never for an assumed one
%   far_off(H), if that is under half of the threshold or over twice it
%   borne_out(H) or contradicted(H), if H is on a difference and a finding settles it
%   vital(H), if the business rests on it

% A measurement meets "at least" if it is no lower than the threshold.
on_target(H) :- at_least(H), amount(threshold, H, U, T), amount(measurement, H, U, M), M >= T.
% A measurement meets "more than" if it is higher than the threshold.
on_target(H) :- above(H), amount(threshold, H, U, T), amount(measurement, H, U, M), M > T.
% A measurement meets "at most" if it is no higher than the threshold.
on_target(H) :- at_most(H), amount(threshold, H, U, T), amount(measurement, H, U, M), M <= T.
% A measurement meets "less than" if it is lower than the threshold.
on_target(H) :- below(H), amount(threshold, H, U, T), amount(measurement, H, U, M), M < T.

% Measurements that differ settle nothing.
measured_twice(H) :- amount(measurement, H, U, M), amount(measurement, H, U, N), M < N.
% A hypothesis whose measurement is on target is validated.
validated(H) :- hypothesis(H), on_target(H), not measured_twice(H).
% A hypothesis whose measurement is not on target is refuted.
refuted(H) :- hypothesis(H), amount(threshold, H, U, _), amount(measurement, H, U, _),
    not on_target(H), not measured_twice(H).
% A hypothesis that a finding bears out is validated.
validated(H) :- hypothesis(H), borne_out(H).
% A hypothesis that a finding contradicts is refuted.
refuted(H) :- hypothesis(H), contradicted(H).
% A refuted hypothesis is not validated.
-validated(H) :- refuted(H).
% A hypothesis that is neither validated nor refuted is untested.
untested(H) :- hypothesis(H), not validated(H), not refuted(H).

% Persevere if most of the vital hypotheses are validated, and none is refuted.
next_move(persevere) :- #sum { 2, H, v : validated(H), vital(H); -1, H : vital(H) } > 0,
    #count { H : refuted(H), vital(H) } = 0.
% Pivot if most of the vital hypotheses are refuted.
next_move(pivot) :- #sum { 2, H, r : refuted(H), vital(H); -1, H : vital(H) } > 0.
% Persevere if none is vital, most are validated, and none is missed by far.
next_move(persevere) :- #sum { 2, H, v : validated(H); -1, H : hypothesis(H) } > 0,
    #count { H : refuted(H), far_off(H); H : vital(H) } = 0.
% Pivot if none is vital, and most are refuted.
next_move(pivot) :- #sum { 2, H, r : refuted(H); -1, H : hypothesis(H) } > 0,
    #count { H : vital(H) } = 0.
% Test further if the hypotheses speak neither for persevering nor for a pivot.
next_move(test_further) :- not next_move(persevere), not next_move(pivot),
    #count { H : validated(H); H : refuted(H); H : untested(H) } > 0.

% reads hypothesis(H): H is a hypothesis
% reads on_target(H): the measurement for H meets its threshold
% reads measured_twice(H): H has measurements that differ
% reads far_off(H): the measurement for H is far from its threshold
% reads borne_out(H): a finding bears H out
% reads contradicted(H): a finding contradicts H
% reads at_least(H): H asks for at least its threshold
% reads above(H): H asks for more than its threshold
% reads at_most(H): H asks for at most its threshold
% reads below(H): H asks for less than its threshold
% reads next_move(persevere): the next move is to persevere
% reads next_move(pivot): the next move is to pivot
% reads next_move(test_further): the next move is to test further
% reads next_move(M): the next move is M
