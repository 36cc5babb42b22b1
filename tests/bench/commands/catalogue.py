"""Made-up plugins of any number and size, as a git repository with two releases and as npm packages."""

import json
from pathlib import Path

import workloads


def write_json(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value))


class Catalogue:
    def __init__(self, folder: Path, size: int, skills_per_plugin: int) -> None:
        self.skills = [f"skill-{number:05}" for number in range(size)]
        self.plugins = {
            f"plugin-{start // skills_per_plugin:04}": self.skills[start : start + skills_per_plugin]
            for start in range(0, size, skills_per_plugin)
        }
        self.tree = folder / "tree"
        self.remote = folder / "remote.git"

        entries = [{"name": name, "source": f"./plugins/{name}"} for name in self.plugins]
        write_json(self.tree / ".claude-plugin/marketplace.json", {"name": "made-up", "plugins": entries})
        self.write_release(1)
        self.url = workloads.publish_remote(self.tree, self.remote)
        workloads.git(self.remote, "update-ref", "refs/releases/1", "main")
        self.write_release(2)
        workloads.commit(self.tree, self.remote)
        workloads.git(self.remote, "update-ref", "refs/releases/2", "main")

    def write_release(self, release: int) -> None:
        """Every file of every skill differs between releases."""
        for plugin, skills in self.plugins.items():
            folder = self.tree / "plugins" / plugin
            for manifest in (".claude-plugin/plugin.json", "package.json"):
                write_json(folder / manifest, {"name": plugin, "version": f"1.{release}.0"})
            for name in skills:
                skill = folder / "skills" / name
                skill.mkdir(parents=True, exist_ok=True)
                body = "".join(f"Step {line} of {name}: read the input, then check it.\n" for line in range(40))
                body += f"Release {release}\n"
                (skill / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Does the job of {name}.\n---\n{body}")
                (skill / "reference.md").write_text(f"# Reference\n{body}")

    def serve(self, release: int) -> None:
        workloads.serve(self.remote, release)

    def depend_from(self, project: Path) -> None:
        """Leaves the project as `npm install` would, with one package for each plugin."""
        write_json(project / "package.json", {"name": "project", "dependencies": dict.fromkeys(self.plugins, "*")})
        workloads.link_tree(self.tree / "plugins", project / "node_modules")
