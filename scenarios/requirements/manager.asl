// The requirements manager of members.py, in AgentSpeak.

!publish.

+!publish <-
    .set_public(specify, 0, "Turn the specification into atomic requirements.");
    .set_public(report, 0, "List the accepted requirements and the open points.").

+!specify : given(Sentences) <-
    .abolish(requirement(_, _));
    .abolish(open(_, _));
    .abolish(retried(_));
    .send(generator, achieve, draft(Sentences)).

+!accept(Id, Text) <- +requirement(Id, Text).

// A faulty draft gets one more try, with the reason.
+!reject(Id, Sentence, correctness, Reason) : not retried(Sentence) <-
    +retried(Sentence);
    .send(generator, achieve, redraft(Sentence, Reason)).
+!reject(Id, Sentence, redundancy, Reason).
+!reject(Id, Sentence, Validator, Reason) <- +open(Id, Reason).

+!report <-
    for (requirement(Id, Text)) { .print(Text); };
    for (open(Id, Reason)) { .print(Reason); };
    if (open(_, _)) { .print("The specification has open points."); }
    else { .print("No point is open."); }.
