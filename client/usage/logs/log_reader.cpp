#include "client/usage/logs/log_reader.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/collections.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t longestName = 200;
/// A call that has no result after so many lines was interrupted.
constexpr std::size_t linesToAwait = 1000;

bool isWord(std::string_view text) {
  return !text.empty() && text.size() <= longestName && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 || contains(std::string_view(":_.-"), letter);
  });
}

bool startsALine(const File& file, std::uint64_t offset) {
  bool isAfterBreak = false;
  file.read(offset - 1, 1, [&](std::string_view before) { isAfterBreak = before == "\n"; });
  return isAfterBreak;
}

}  // namespace

LogContents readLog(std::string_view agent, const Path& file, std::uint64_t resumeAt) {
  constexpr std::array<std::pair<std::string_view, LogContents (*)(const Path&, std::uint64_t)>, 6> readers{
      {{"claude-code", readClaudeLog},
       {"cline", readClineLog},
       {"codex", readCodexLog},
       {"gemini-cli", readGeminiLog},
       {"github-copilot", readCopilotLog},
       {"opencode", readOpenCodeLog}}};
  return findIf(readers, [&](const auto& each) { return each.first == agent; })->second(file, resumeAt);
}

Time timeOfMilliseconds(std::int64_t milliseconds) {
  return Time(std::chrono::seconds(milliseconds / 1000));
}

std::string typedNameIn(std::string_view text) {
  const std::string_view word =
      text.starts_with('/') ? text.substr(1, text.find_first_of(" \t\r\n<") - 1) : "";
  return isWord(word) ? std::string(word) : "";
}

std::string skillNameAt(std::string_view folder) {
  const Path path = Path(replaceAll(folder, "\\", "/")).normal();
  const std::vector<std::string_view> parts = path.parts();
  if (parts.empty() || !isWord(parts.back())) {
    return {};
  }
  const std::string_view holder =
      parts.size() > 2 && parts[parts.size() - 2] == "skills" ? parts[parts.size() - 3] : "";
  return (isWord(holder) && !holder.starts_with('.') ? std::string(holder) + ":" : "") +
         std::string(parts.back());
}

bool addSighting(LogContents& contents, Sighting sighting) {
  if (sighting.kind != Sighting::Kind::Conversation &&
      (sighting.name.empty() || sighting.name.size() > longestName)) {
    return false;
  }
  sighting.name = printableLine(sighting.name);
  contents.sightings.push_back(std::move(sighting));
  return true;
}

LogContents LineLog::run(std::uint64_t resumeAt) {
  if (file_.extension() != ".jsonl") {
    return {.fault = unknownShape};
  }
  const File file = File::openToRead(file_);
  const bool resumes = resumeAt > 0 && startsALine(file, resumeAt);
  bool isPastFirst = !resumes;
  bool hasLine = false;
  const auto visit = [&](const LogLine& line) {
    line_ = line;
    hasLine = hasLine || line.isComplete;
    line.text.empty() ? void(++contents_.brokenLines) : read(line.text);
    ++linesRead_;
    std::erase_if(calls_, [&](const Call& call) { return linesRead_ - call.line > linesToAwait; });
    return isPastFirst;
  };
  if (resumes) {
    readLongLines(file, 0, visit);
    isPastFirst = isKnown_ = true;
    calls_.clear();
  }
  contents_.resumeAt = readLongLines(file, resumes ? resumeAt : 0, visit);
  if (!calls_.empty()) {
    contents_.resumeAt = calls_.front().offset;
  }
  if (!isKnown_) {
    contents_.resumeAt = 0;
    contents_.brokenLines = 0;
    contents_.fault = hasLine && isStrange_ ? unknownShape : "";
  }
  return std::move(contents_);
}

Json LineLog::parse(std::string_view line) {
  Json value = Json::parse(withStringsCut(line), nullptr, false);
  if (value.is_discarded()) {
    // Agents write half a pair of surrogates where they cut a text, and no name is lost with those.
    value = Json::parse(asValidUtf8(replaceAll(withStringsCut(line), "\\ud", "\\u0")), nullptr, false);
  }
  contents_.brokenLines += !value.is_object() && line_.isComplete ? 1 : 0;
  return value.is_object() ? value : Json();
}

void LineLog::see(Sighting::Kind kind, std::string name, const std::string& id, bool isByUser) {
  // Without an id, a line is known by its place.
  const std::string key = id.empty() ? file_.fileName() + std::to_string(line_.offset) : id;
  if (!time_ || folder_.empty() ||
      !addSighting(contents_, {kind, std::move(name), isByUser, *time_, folder_, key})) {
    contents_.fault = unknownShape;
  }
}

void LineLog::seeList(std::string_view text) {
  std::string names;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find("\\n", start), text.size());
    const std::string_view line = text.substr(start, end - start);
    const std::string_view label = line.starts_with("- ") ? line.substr(2, line.find(": ") - 2) : "";
    const std::size_t bracket = label.ends_with(')') ? label.find(" (") : std::string_view::npos;
    if (const std::string_view name = label.substr(0, bracket); isWord(name)) {
      names += label.size() + 2 < line.size() ? '+' : '-';
      names += name;
      if (name != label) {
        names += ' ';
        names += label.substr(bracket + 2, label.size() - bracket - 3);
      }
      names += '\n';
    }
    start = end + 2;
  }
  const std::string key = Digest::of(names).hex().substr(0, 16);
  contents_.lists.emplace(key, std::move(names));
  see(Sighting::Kind::List, key, file_.fileName());
}

void LineLog::await(Sighting::Kind kind, std::string name, const std::string& id) {
  if (id.empty()) {
    contents_.fault = unknownShape;
    return;
  }
  calls_.push_back(
      {{kind, std::move(name), false, time_.value_or(Time()), folder_, id}, line_.offset, linesRead_});
}

bool LineLog::mayAnswerACall(std::string_view line) const {
  return std::ranges::any_of(
      calls_, [&](const Call& call) { return Marker(call.sighting.id, call.sighting.id.back()).isIn(line); });
}

void LineLog::answer(const std::string& id, bool hasSucceeded) {
  std::erase_if(calls_, [&](const Call& call) {
    if (call.sighting.id == id && hasSucceeded &&
        (call.sighting.time == Time() || !addSighting(contents_, call.sighting))) {
      contents_.fault = unknownShape;
    }
    return call.sighting.id == id;
  });
}

}  // namespace skills
