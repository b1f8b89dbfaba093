"""A model that gives one reply, in which each of Cockpit's callers finds the part that it asked for."""

import json
import sys

QUOTE = "From now on show the totals in pounds"
REPLY = {
    "items": [{"source": "S1", "title": "Rotate the key", "why": "It is old."}],
    "classes": ["finding"],
    "writes": [
        {"destination": "fact", "title": "Glaze", "text": "Glaze cracks in frost.", "why": "It is new."}
    ],
    "instructions": [{"content": "Show totals in pounds.", "quote": QUOTE, "replaces": 1}],
    "decisions": [{"content": "Bids stay under forty pence."}],
    "row_effectiveness": [{"delivery": 1, "outcome": "followed", "evidence": "It was brief."}],
}

prompt = sys.stdin.buffer.read()
if b"What is next?" in prompt and b"# Result of" not in prompt:
    print('TOOL {"name": "pending", "arguments": {}}')
    print('TOOL {"name": "propose", "arguments": {"action": "bank", "session": "32", "why": "It is full."}}')
elif b"What is next?" in prompt:
    print("Rotate the key [S1].")
else:
    print(json.dumps(REPLY), "VERDICT: approve", sep="\n")
