#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/model/consent.hpp"
#include "client/model/part.hpp"
#include "support/digest.hpp"

namespace skills {

/// Rises whenever the same release may give other output. `update` then renders what is installed again.
constexpr int rendererNumber = 4;
/// Earlier renderers wrote the commands of hooks and servers straight into a project.
constexpr int firstLauncherRenderer = 3;

/// A hook or a server in one agent's settings.
struct AgentEntry {
  std::string agent;
  std::string name;   ///< The hook's event, or the server's name.
  std::string value;  ///< As JSON text.
  bool operator==(const AgentEntry&) const = default;
};

/// What rendering made of one part, without the files themselves.
struct PartOutput {
  /// The form that is not made for one agent, and that of the folder which loose parts share.
  static constexpr const char* plain = "plain";
  static constexpr const char* shared = "shared";

  // A lock notes these five.
  /// The digests of its files or entries, by one of those two names or by an agent's key.
  std::map<std::string, Digest> forms;
  bool isLive = false;  ///< A link to the source stands in for its plain form.
  bool usesSharedFolder = false;
  bool servesAll = false;  ///< The other agents use this intact folder too, so there is no shared one.
  bool hasHooks = false;   ///< In its frontmatter, as published.

  /// From a lock of format 2: the form with its frontmatter's hooks as published.
  std::optional<Digest> rawForm;

  // These stay on this machine.
  /// Takes the place of the plain form, and holds what this user agreed to or has switched.
  std::optional<Digest> agreedForm;
  /// The files that only `agreedForm` has. Git must not carry them.
  std::vector<std::string> personalFiles;
  /// Absent until the part is rendered here.
  std::optional<Runnable> runnable;
  std::vector<AgentEntry> entries;
  std::vector<Launch> launches;
  /// The paths in its text that leave its folder, and could not be installed.
  std::vector<std::string> deadReferences;

  std::optional<Digest> form(const std::string& name) const {
    const auto found = forms.find(name);
    return found == forms.end() ? std::nullopt : std::optional(found->second);
  }
  std::optional<Digest> installedForm() const { return agreedForm ? agreedForm : form(plain); }
  bool isAgreed() const { return runnable && runnable->isAgreed; }
  bool operator==(const PartOutput&) const = default;
};

/// What rendering made of a plugin. A digest here means "ours, and not edited". It never has to be
/// reproduced, so a converter can be mended.
struct Outputs {
  enum class Origin {
    Noted,        ///< A lock says so.
    PartlyNoted,  ///< Rendered here, but some files were left as a lock notes them.
    Rendered,     ///< Here, from the verified release.
  };

  int renderer = rendererNumber;
  Origin origin = Origin::Noted;
  std::map<Part::Key, PartOutput> parts;
  /// For each form that has CRLF endings, the digest with LF: a checkout may change them.
  std::map<Digest, Digest> lfDigests;
  /// Stays on this machine: a digest of this user's own switches, if they have a say in the files.
  std::optional<Digest> ownChoices;

  bool isRendered() const { return origin == Origin::Rendered; }
  bool isCurrent() const { return isRendered() && renderer >= rendererNumber; }
};

/// Something of a plugin that an agent does not get.
struct Omission {
  std::string agent;
  std::string what;  ///< "subagent reviewer".
  std::string reason;
};

}  // namespace skills
