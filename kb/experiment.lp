% The verdict on an experiment. The comment right above a rule words it in proofs.
%
% The findings state, for an arm A other than the control and a measure M:
%   primary(A, M), guardrail(A, M)   what M is for
%   better(A, M), worse(A, M)        than the control, at 5% once corrected over arms and measures
%   leans_worse(A, M)                worse at 10%, one-sided and uncorrected
%   little_to_gain(A, M)             the interval rules out a gain that matters
%   falls_short(A, M)                so does it, and that least gain was stated, not the default
%   has_margin(A, M)                 some loss is acceptable, and
%   within_margin(A, M)              the interval rules out a larger one
%   too_few(A, M), hangs_on_outliers(A, M)
%   unsteady(A, M)                   on totals, the answer changes once daily swings are allowed for
%   broken(Check)                    "split", "overlap", "blanks" or "reversal"
% In a run, a quoted document or fact can also state loses(A), or broken("told").
% For rules of your own there are also p_value(A, M, Millionths), corrected, and
% gain(A, M, BasisPoints), of the control's level. A and M are strings, as in "sales/visits".
% The rules must derive one verdict(V). With ship, they say which arms pass: winner(A).

% A result that rests on a few extreme values settles nothing.
shaky(A, M) :- hangs_on_outliers(A, M).
% A result that daily swings could explain settles nothing.
shaky(A, M) :- unsteady(A, M).
% A result on too few events settles nothing, unless it is a clear loss.
shaky(A, M) :- too_few(A, M), not worse(A, M).

% An arm loses if it is worse on a primary measure, by more than any margin allows.
loses(A) :- primary(A, M), worse(A, M), not within_margin(A, M), not shaky(A, M).
% An arm loses if it is worse on a guardrail, by more than any margin allows.
loses(A) :- guardrail(A, M), worse(A, M), not within_margin(A, M), not shaky(A, M).

% An arm gains if it is better on a primary measure.
gains(A) :- primary(A, M), better(A, M), not shaky(A, M), not falls_short(A, M).
% With a margin, it is enough to rule out a larger loss on the primary measure.
gains(A) :- primary(A, M), within_margin(A, M), not shaky(A, M).

% A loss beyond the margin that is not ruled out holds an arm back.
in_doubt(A) :- has_margin(A, M), not within_margin(A, M).
% A guardrail that leans the wrong way holds an arm back.
in_doubt(A) :- guardrail(A, M), leans_worse(A, M), not has_margin(A, M).
% A shaky loss holds an arm back until it is explained.
in_doubt(A) :- worse(A, M), shaky(A, M), not within_margin(A, M).
% A margin that daily swings could break holds an arm back.
in_doubt(A) :- has_margin(A, M), unsteady(A, M).

% An arm that gains, with no loss and no doubt, is a winner.
winner(A) :- gains(A), not loses(A), not in_doubt(A).

% An arm is still open if it has shown no gain and no loss, and may gain enough to matter.
open(A) :- primary(A, M), not little_to_gain(A, M), not has_margin(A, M), not shaky(A, M),
    not gains(A), not loses(A).
% An arm is still open if it has not lost and its result is shaky.
open(A) :- primary(A, M), shaky(A, M), not loses(A).
% An arm is still open if it has not lost and a doubt is all that holds it back.
open(A) :- gains(A), in_doubt(A), not loses(A).
% An arm is still open if it has not lost and may yet prove to be within its margin.
open(A) :- primary(A, M), has_margin(A, M), not within_margin(A, M), not loses(A).

% An arm is out if it loses.
out(A) :- loses(A).
% An arm is out if a gain that matters is ruled out.
out(A) :- primary(A, M), little_to_gain(A, M), not open(A), not winner(A), not loses(A).

% Fix the test if a check shows it broken, since then no result can be trusted.
verdict(fix_the_test) :- broken(_).
% Ship if the test is sound and an arm is a winner.
verdict(ship) :- winner(_), not verdict(fix_the_test).
% Keep testing if the test is sound, no arm is a winner, and one is still open.
verdict(keep_testing) :- open(_), not verdict(ship), not verdict(fix_the_test).
% Keep the control if the test is sound and every other arm is out.
verdict(keep_control) :- #count { A : out(A) } > 0,
    not verdict(ship), not verdict(keep_testing), not verdict(fix_the_test).
