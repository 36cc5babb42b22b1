#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/time.hpp"

namespace skills {

/// One thing that a log tells of. It holds no word that anyone wrote, but for names.
struct Sighting {
  /// The tally stores these numbers.
  enum class Kind {
    Conversation = 0,
    List = 1,  ///< What the model was shown. The name is a key of `LogContents::lists`.
    Skill = 2,
    Command = 3,
    Subagent = 4,
    Server = 5,
    Read = 6,        ///< Of a SKILL.md, which may or may not be a use.
    Typed = 7,       ///< A word after a slash, which may or may not be a skill's or a command's name.
    ServerTool = 8,  ///< A server's name, run together with that of its tool.
  };

  Kind kind = Kind::Conversation;
  std::string name;
  bool isByUser = false;
  Time time;
  std::string folder;  ///< In which the agent worked.
  /// The same for the copies that forks make.
  std::string id;
};

/// What a log holds from some place on.
struct LogContents {
  std::vector<Sighting> sightings;
  /// A line for each entry: "+" if it had all that the agent shows of one or else "-", its name, and after a
  /// space any other name that it has.
  std::map<std::string, std::string> lists;
  /// Where to go on when it has grown.
  std::uint64_t resumeAt = 0;
  /// Why uses may be missing, or "".
  std::string fault;
  std::size_t brokenLines = 0;
};

}  // namespace skills
