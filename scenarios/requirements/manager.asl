// The requirements manager of members.py, in AgentSpeak.

waiting(Sentence) :- given(Sentences) & .member(Sentence, Sentences) & not settled(Sentence).

!publish.

+!publish <-
    .set_public(specify, 0, "Turn the specification into atomic requirements.");
    .set_public(list_accepted, 0, "List the accepted requirements.");
    .set_public(list_open, 0, "Say which points are still open.").

+!specify : given(Sentences) <-
    .abolish(requirement(_, _));
    .abolish(open(_, _));
    .abolish(retried(_));
    .abolish(settled(_));
    .send(generator, achieve, draft(Sentences)).

+!accept(Id, Sentence, Text) <- +settled(Sentence); +requirement(Id, Text).

// A faulty draft gets one more try, with the reason.
+!reject(Id, Sentence, correctness, Reason) : not retried(Sentence) <-
    +retried(Sentence);
    .send(generator, achieve, redraft(Sentence, Reason)).
+!reject(Id, Sentence, redundancy, Reason) <- +settled(Sentence).
+!reject(Id, Sentence, Validator, Reason) <- +settled(Sentence); +open(Id, Reason).

+!list_accepted <- .findall(Text, requirement(_, Text), Newest); !list(Newest).

+!list_open : open(_, _) | waiting(_) <-
    -+choice(revise);
    .findall(Reason, open(_, Reason), Newest);
    !list(Newest);
    for (waiting(Sentence)) { .print("No draft has a verdict for “", Sentence, "”"); };
    .print("The specification has open points.").
+!list_open <- -+choice(ready); .print("No point is open.").

+!list(Newest) <- .reverse(Newest, Lines); for (.member(Line, Lines)) { .print(Line); }.
