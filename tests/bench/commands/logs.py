"""Writes agents' logs in the shapes of Claude Code and Codex, with this project's sources as their text."""

import base64
import json
import random
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

SKILLS = [f"skill-{number:03}" for number in range(150)]
DESCRIPTION = "Use when the task needs doing, and nothing else will do it. " * 3
Line = dict[str, Any]


class LogWriter:
    def __init__(self, home: Path, project: Path) -> None:
        self.home = home
        self.project = project
        self.random = random.Random(1)
        sources = sorted(Path(__file__).resolve().parents[3].glob("client/**/*.cpp"))
        self.text = "".join(source.read_text() for source in sources)
        self.image = base64.b64encode(self.random.randbytes(3_000_000)).decode()
        self.serial = 0
        self.uses: Counter[str] = Counter()  # In the project.
        self.files: list[Path] = []

    def new_id(self) -> str:
        self.serial += 1
        return f"{self.random.getrandbits(96):024x}{self.serial:08x}"

    def some_text(self, median: int) -> str:
        size = min(int(self.random.lognormvariate(0, 1.2) * median), len(self.text))
        start = self.random.randrange(len(self.text) - size + 1)
        return self.text[start : start + size]

    def some_skill(self, folder: str) -> str:
        name = SKILLS[min(int(self.random.expovariate(0.1)), len(SKILLS) - 1)]
        self.uses[name] += folder == str(self.project)
        return name

    def claude_turns(self, folder: str, time: str) -> Iterator[list[Line]]:
        def line(role: str, content: Any, **more: Any) -> Line:
            head = {"parentUuid": self.new_id(), "isSidechain": False, "type": role}
            tail = {"uuid": self.new_id(), "timestamp": time, "cwd": folder, "sessionId": self.new_id()}
            return head | {"message": {"role": role, "content": content}} | more | tail

        listing = {"type": "skill_listing", "content": "\n".join(f"- {name}: {DESCRIPTION}" for name in SKILLS)}
        attachment = {"attachment": listing | {"names": SKILLS}, "type": "attachment", "timestamp": time, "cwd": folder}
        yield [line("user", self.some_text(200)), attachment]
        while True:
            chance = self.random.random()
            call: Line = {"name": "Bash", "input": {"command": self.some_text(100)}}
            output: Any = self.some_text(2000)
            if chance < 0.01:
                call = {"name": "Skill", "input": {"skill": self.some_skill(folder)}}
            elif chance < 0.05:
                call = {"name": "mcp__tracker__search", "input": {"query": self.some_text(50)}}
            elif chance < 0.0502:
                output = [{"type": "image", "source": {"type": "base64", "data": self.image}}]
            call_id = "toolu_" + self.new_id()
            result = {"tool_use_id": call_id, "type": "tool_result", "content": output}
            yield [
                line("assistant", [{"type": "text", "text": self.some_text(400)}]),
                line("assistant", [{"type": "tool_use", "id": call_id} | call]),
                line("user", [result], toolUseResult={"stdout": output}),
            ]

    def codex_turns(self, folder: str, time: str) -> Iterator[list[Line]]:
        def line(kind: str, **payload: Any) -> Line:
            return {"timestamp": time, "type": kind, "payload": payload}

        listing = "### Available skills\n" + "".join(f"- {name}: (file: r0/{name}/SKILL.md)\n" for name in SKILLS)
        yield [
            line("session_meta", id=self.new_id(), cwd=folder, history_mode="paginated"),
            line("response_item", type="message", role="developer", content=[{"text": listing}]),
        ]
        while True:
            reads = self.random.random() < 0.01
            command = f"cat .agents/skills/{self.some_skill(folder)}/SKILL.md" if reads else "make test"
            output = self.some_text(2000)
            item = {"type": "CommandExecution", "id": self.new_id(), "command": ["bash", "-lc", command]}
            item |= {"cwd": f"file://{folder}", "aggregated_output": output, "exit_code": 0}
            yield [
                line("response_item", type="function_call", name="exec_command", arguments=json.dumps({"cmd": command})),
                line("event_msg", type="item_completed", item=item),
                line("response_item", type="function_call_output", output=output),
            ]

    def write(self, total: int) -> int:
        """One log has a tenth of the bytes, and the others about a megabyte each. Returns the bytes."""
        written = 0
        while written < total:
            folder = str(self.project) if self.random.random() < 0.3 else f"/work/other-{self.random.randrange(9)}"
            time = (datetime.now(timezone.utc) - timedelta(days=self.random.uniform(0, 60))).isoformat()
            if self.random.random() < 0.67:
                path = self.home / ".claude/projects" / folder.replace("/", "-") / f"{self.new_id()}.jsonl"
                turns = self.claude_turns(folder, time)
            else:
                path = self.home / ".codex/sessions" / time[:10].replace("-", "/") / f"rollout-{self.new_id()}.jsonl"
                turns = self.codex_turns(folder, time)
            size = total // 10 if not self.files else self.random.lognormvariate(0, 1) * 600_000
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "wb") as log:
                while log.tell() < size:
                    log.writelines(json.dumps(line, separators=(",", ":")).encode() + b"\n" for line in next(turns))
                written += log.tell()
            self.files.append(path)
        return written
