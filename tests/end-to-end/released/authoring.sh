#!/usr/bin/env bash
# Shell functions that write skills and plugins, for the snapshots and for the script that made the fixture.
# They work below $ROOT.

# skill FOLDER [LAST LINE]: a skill named after its folder, whose first and last lines merge apart.
skill() {
  local name
  name=$(basename "$1")
  mkdir -p "$1"
  printf -- '---\nname: %s\ndescription: Does the %s task. Use when the user asks for it.\n---\n' \
    "$name" "$name" >"$1/SKILL.md"
  printf 'First line.\n\nMiddle line.\n\n%s\n' "${2:-Last line.}" >>"$1/SKILL.md"
}

# plugin NAME VERSION [PART...]: writes $ROOT/plugins/NAME afresh. Every part's content names the version.
# A part is skill:NAME, script:SKILL, command:NAME, subagent:NAME, server:NAME, own-server:NAME (which runs a
# file of the plugin), hooks, or needs:PLUGIN:RANGE.
plugin() {
  local name=$1 version=$2 folder=$ROOT/plugins/$1 needs='' servers='' part kind item range
  shift 2
  rm -rf "$folder"
  mkdir -p "$folder/.claude-plugin"
  for part in "${@:-skill:$name}"; do
    IFS=: read -r kind item range <<<"$part"
    case $kind in
      skill) skill "$folder/skills/$item" "Version $version." ;;
      script)
        put "$folder/skills/$item/scripts/run.sh" '#!/bin/sh' "echo $version"
        chmod +x "$folder/skills/$item/scripts/run.sh"
        ;;
      command) put "$folder/commands/$item.md" --- "description: Runs $item" --- "From $name $version." ;;
      subagent)
        put "$folder/agents/$item.md" --- "name: $item" "description: Acts as $item" --- "From $name $version."
        ;;
      server) servers+="${servers:+, }\"$item\": {\"command\": \"cat\", \"args\": [\"$name-$version\"]}" ;;
      own-server)
        put "$folder/server/main.sh" "echo $version"
        servers+="${servers:+, }\"$item\": {\"command\": \"sh\", \"args\": [\"\${CLAUDE_PLUGIN_ROOT}/server/main.sh\"]}"
        ;;
      hooks) put "$folder/hooks/hooks.json" '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}' ;;
      needs) needs+="${needs:+, }{\"name\": \"$item\", \"version\": \"$range\"}" ;;
      *) echo "unknown part $part" >&2 && return 1 ;;
    esac
  done
  [[ -z $servers ]] || put "$folder/.mcp.json" "{\"mcpServers\": {$servers}}"
  put "$folder/.claude-plugin/plugin.json" \
    "{\"name\": \"$name\", \"version\": \"$version\", \"description\": \"The $name plugin.\", \"dependencies\": [$needs]}"
}

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# edit FILE OLD NEW
edit() {
  local text
  text=$(<"$1")
  [[ $text == *"$2"* ]] && printf '%s\n' "${text/"$2"/"$3"}" >"$1"
}

# quietly COMMAND...: prints only if the command fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# publish NAME VERSION [PART...]: releases that plugin in $ROOT/registry.
publish() {
  plugin "$@" && quietly skills registry publish "$ROOT/registry" "$ROOT/plugins/$1" --keys "$ROOT/keys"
}

# withdraw yank|revoke NAME@VERSION [OPTION...]
withdraw() {
  quietly skills registry "$1" "$ROOT/registry" "${@:2}" --keys "$ROOT/keys"
}

fingerprint() {
  sha256sum "$ROOT/registry/metadata/1.root.json" | cut -d' ' -f1
}

# Makes $ROOT/registry, which $REGISTRY_URL serves, and adds it as the marketplace acme.
registry() {
  quietly skills registry init "$ROOT/registry" --name acme --keys "$ROOT/keys" &&
    quietly skills marketplace add "$REGISTRY_URL" --fingerprint "$(fingerprint)"
}

# push NAME: commits all of $ROOT/NAME, with a commit id that never varies, and serves it as acme/NAME.
push() {
  [[ -d $ROOT/$1/.git ]] || git init -q -b main --template= "$ROOT/$1"
  git config --global "url.file://$ROOT/$1.insteadOf" "https://github.com/acme/$1.git"
  git -C "$ROOT/$1" add -A
  GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -C "$ROOT/$1" commit -qm Change
}

# as_npx_skills NAME SKILL FOLDER LOCK LOCK_VERSION: what `npx skills add acme/NAME` leaves in FOLDER.
as_npx_skills() {
  local hash
  hash=$({ printf SKILL.md && cat "$ROOT/$1/skills/$2/SKILL.md"; } | sha256sum | cut -d' ' -f1)
  mkdir -p "$3/.agents/skills" "$3/.claude/skills"
  cp -r "$ROOT/$1/skills/$2" "$3/.agents/skills/"
  ln -s "../../.agents/skills/$2" "$3/.claude/skills/$2"
  put "$3/$4" "{\"version\": $5, \"skills\": {\"$2\": {\"source\": \"acme/$1\", \"sourceType\": \"github\"," \
    "\"skillPath\": \"skills/$2/SKILL.md\", \"computedHash\": \"$hash\"}}}"
}

# files [FOLDER...]: every file, link and empty folder, but for git's and the program's own folders.
files() {
  find "${@:-.}" -mindepth 1 \( -name .git -o -name .gitconfig -o -name .cache -o -name .local -o -name .config \) -prune -o \
    -type l -printf '%p -> %l\n' -o -type f -perm -u+x -printf '%p*\n' -o -type f -print -o -type d -empty -printf '%p/\n' |
    LC_ALL=C sort
}

# Commits the project, and clones it to $ROOT/clone for someone with an empty home.
clone() {
  git add -A && git commit -qm Change --allow-empty && rm -rf "$ROOT/clone" "$ROOT/teammate" &&
    git clone -q . "$ROOT/clone" && mkdir "$ROOT/teammate" &&
    { [[ ! -f $HOME/.gitconfig ]] || cp "$HOME/.gitconfig" "$ROOT/teammate"; }
}

# teammate COMMAND...: runs it in that clone.
teammate() {
  (cd "$ROOT/clone" && HOME=$ROOT/teammate "$@")
}

# A filter that hides sizes which depend on zlib or SQLite, and the padding around them.
sizes() {
  sed -E 's/[0-9.]+ (B|KiB|MiB)\b/<size>/g; s/([^ ]) +/\1 /g; s/"(size|bytes)": [0-9]+/"\1": <size>/'
}
