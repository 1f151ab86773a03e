package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The layers around a provider take chunks and not events, so their probes are scripts for driver/layers.js.
const (
	thoughtStart     = `{"type":"block-start","index":0,"blockType":"reasoning"}`
	answerChunks     = `{"type":"block-start","index":1,"blockType":"text"},{"type":"text-delta","index":1,"text":"Answer."}`
	normalFinish     = `{"type":"finish","reason":{"kind":"stop"}}`
	connectionBreaks = `"the connection breaks"`
	userStops        = `"the user stops"`
	otherAbort       = `"something else aborts"`
	// The sentinel keeps back the first chunks, and an attempt that fails among them is harmless.
	untilDelivered = `"the same until it is delivered"`
)

func script(steps ...string) json.RawMessage {
	return json.RawMessage("[" + strings.Join(steps, ",") + "]")
}

func scripted(call string, scripts ...json.RawMessage) input {
	return input{Call: call, Scripts: scripts}
}

// thoughts returns a delta of reasoning for each piece.
func thoughts(pieces ...string) string {
	var deltas []string
	for _, piece := range pieces {
		deltas = append(deltas, fmt.Sprintf(`{"type":"reasoning-delta","index":0,"text":%q}`, piece))
	}
	return strings.Join(deltas, ",")
}

func plainReplyControl(call string) *probe {
	return &probe{
		name:  "an ordinary reply is as before",
		input: scripted(call, script(thoughtStart, thoughts("Let me see."), answerChunks, normalFinish)),
		same:  func(before, after *outcome) error { return differs(after, before) },
	}
}

func runawaySuite() suite {
	banner, array := "# "+strings.Repeat("-", 24), strings.Repeat("0, ", 250)
	loop := slices.Repeat([]string{strings.Repeat("Wait, let me check. ", 100)}, 4)
	return suite{
		faults: []*probe{
			{
				name:  "a banner and an array are no loop",
				input: scripted("filter", script(thoughtStart, thoughts(banner, array), answerChunks, normalFinish)),
				want:  delivers(nil, "reasoning:"+banner+array, "text:Answer."),
			},
			{
				name:  "a loop ends as an error",
				input: scripted("filter", script(thoughtStart, thoughts(loop...), normalFinish)),
				want: func(got *outcome) error {
					if _, failure, _ := assemble(got.Chunks); failure+got.Error == "" {
						return errors.New("it ends as a success")
					}
					return nil
				},
			},
		},
		controls: []*probe{plainReplyControl("filter")},
	}
}

// The sentinel has no fault of its own. It is wrapped because a wrapped parser shows it thoughts.
func sentinelSuite() suite {
	notice := script(`{"type":"text-delta","index":0,"text":"Our systems are experiencing heavy load"}`, normalFinish)
	return suite{controls: []*probe{
		plainReplyControl("filter"),
		{name: "a notice that the vendor is overloaded is read as before", input: scripted("filter", notice), same: unchanged},
	}}
}

func retriesSuite() suite {
	const call = `{"type":"block-start","index":0,"blockType":"tool-call"},{"type":"tool-call-delta","index":0,"id":"a","name":"run","argumentsDelta":" "}`
	return suite{
		faults: []*probe{{
			name:  "a retry does not join a delivered call",
			input: scripted("rotate", script(call, untilDelivered, connectionBreaks), script(answerChunks, normalFinish)),
			want: func(got *outcome) error {
				// Ending with the first attempt's error is as right as delivering only the second attempt.
				delivered, _, _ := assemble(got.Chunks)
				if len(delivered) == 0 {
					return fmt.Errorf("nothing was delivered: %v", got.failure())
				}
				if len(delivered) > 1 {
					return errors.New("one reply has parts of both attempts")
				}
				return nil
			},
		}},
		controls: []*probe{{
			name:  "an attempt that delivered nothing is retried as before",
			input: scripted("rotate", script(connectionBreaks), script(answerChunks, normalFinish)),
			same:  unchanged,
		}},
	}
}

func stopSuite() suite {
	return suite{
		faults: []*probe{{
			name:  "a cancel does not rest the account",
			input: scripted("rotate", script(answerChunks, untilDelivered, userStops)),
			want: func(got *outcome) error {
				if len(got.Chunks) == 0 {
					return fmt.Errorf("nothing was delivered: %v", got.failure())
				}
				if got.Rested {
					return errors.New("the account is put to rest")
				}
				return nil
			},
		}},
		controls: []*probe{{
			name:  "an abort that is not the user's rests it as before",
			input: scripted("rotate", script(answerChunks, untilDelivered, otherAbort)),
			same:  unchanged,
		}},
	}
}
