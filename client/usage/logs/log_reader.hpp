#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/usage/logs/long_lines.hpp"
#include "client/usage/logs/sighting.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// Reads one of an agent's logs, from where `LogContents::resumeAt` said. What it gave before may come again.
LogContents readLog(std::string_view agent, const Path& file, std::uint64_t resumeAt);

// One for each agent.
LogContents readClaudeLog(const Path& file, std::uint64_t resumeAt);
LogContents readClineLog(const Path& file, std::uint64_t resumeAt);
LogContents readCodexLog(const Path& file, std::uint64_t resumeAt);
LogContents readCopilotLog(const Path& file, std::uint64_t resumeAt);
LogContents readGeminiLog(const Path& file, std::uint64_t resumeAt);
LogContents readOpenCodeLog(const Path& file, std::uint64_t resumeAt);

constexpr const char* unknownShape = "it is in a shape that this version does not know";

Time timeOfMilliseconds(std::int64_t milliseconds);
/// The name after the slash with which a user's text starts, or "".
std::string typedNameIn(std::string_view text);
/// What a skill's folder says of its name: "pdf", or "kit:pdf" in what may be a plugin.
std::string skillNameAt(std::string_view folder);
/// Adds it, if it has a name where it needs one. Returns whether it did.
bool addSighting(LogContents& contents, Sighting sighting);

/// A log with one JSON object on each line.
class LineLog {
 public:
  explicit LineLog(Path file) : file_(std::move(file)) {}
  virtual ~LineLog() = default;

  /// The first line is always read, since it may say what the others are about.
  LogContents run(std::uint64_t resumeAt);

 protected:
  virtual void read(std::string_view line) = 0;

  /// Null for a broken line.
  Json parse(std::string_view line);
  /// Gives it the time and the folder that are set. A use that lacks a name or a time is in an unknown shape.
  void see(Sighting::Kind kind, std::string name, const std::string& id, bool isByUser = false);
  /// `text` has a line "- NAME: DESCRIPTION" for each entry, as in a JSON string.
  void seeList(std::string_view text);
  /// A model's call counts once its result has come, and is no error.
  void await(Sighting::Kind kind, std::string name, const std::string& id);
  bool mayAnswerACall(std::string_view line) const;
  void answer(const std::string& id, bool hasSucceeded);
  void setTime(const std::string& text) { time_ = parseTime(text); }

  const Path file_;
  std::string folder_;
  /// Whether the file has shown itself to be one of its agent's logs, and whether it has a line that is not.
  bool isKnown_ = false;
  bool isStrange_ = true;
  std::size_t linesRead_ = 0;

 private:
  struct Call {
    Sighting sighting;
    std::uint64_t offset = 0;
    std::size_t line = 0;
  };

  LogContents contents_;
  std::optional<Time> time_;
  LogLine line_;
  std::vector<Call> calls_;
};

}  // namespace skills
