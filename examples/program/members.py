#!/usr/bin/env python3
"""A helper program for members.program. It speaks a made-up protocol of lines:

    members          lists each member and its phase
    set KEY VALUE    changes a setting of the cluster, and "get KEY" reads it
    drain POD        asks that member to leave
"""
import json
import sys


def command(event, words):
    if words == ["members"]:
        return {"text": " ".join(f"{m['name']}={m['phase']}" for m in event["members"]) + "\n"}
    if len(words) == 3 and words[0] == "set":
        return {"text": "OK\n", "remember": {words[1]: words[2]}}
    if len(words) == 2 and words[0] == "get":
        return {"text": event["settings"].get(words[1], "") + "\n"}
    if len(words) == 2 and words[0] == "drain":
        return {"text": "OK\n", "effects": [{"does": "leave", "on": words[1]}], "refused": {"text": "ERROR\n"}}
    return {"text": "ERROR\n", "undeclared": True}


def answer(event):
    if event["event"] == "open":
        return {"text": f"HELLO {event['member']['name']}\n"}
    line, newline, _ = event.get("text", "").partition("\n")
    if not newline:
        return {"used": 0}  # The rest of the line is still on its way, or the connection has closed.
    words = line.split()
    return {"used": len(line.encode()) + 1, "call": " ".join(words[:2]), **command(event, words)}


for event_line in sys.stdin:
    print(json.dumps(answer(json.loads(event_line))), flush=True)
