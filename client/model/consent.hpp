#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/digest.hpp"

namespace skills {

/// The hooks of a plugin, or one of its servers, as a user is asked about them.
struct Runnable {
  /// Covers the definition, and the plugin's files as published and patched.
  Digest content;
  std::string definition;  ///< A JSON object, in no agent's own shape.
  /// Whether it was rendered as agreed to.
  bool isAgreed = false;
  bool operator==(const Runnable&) const = default;
};

/// What may run on this machine. No file of a project has a say in it, except that a policy can bar hooks and
/// servers.
struct Consent {
  std::set<Digest> contents;
  bool barsHooks = false;
  bool barsServers = false;

  bool allows(const Digest& content, bool isHook) const {
    return contents.contains(content) && !(isHook ? barsHooks : barsServers);
  }
};

/// What a command line agrees to: these servers, and the hooks of each plugin that wants them.
struct Agreement {
  std::vector<std::string> servers;
  bool hooks = false;
  /// What the user has been shown already, and has said yes to.
  std::set<Digest> contents;
};

/// What `skills run SITE NAME` starts.
struct Launch {
  /// The installed folder or file that it belongs to, from the scope's root.
  std::string site;
  std::string name;
  /// A JSON object: "line" and "shell" for a shell's command, or else "arguments", "env" and "cwd".
  std::string command;
  bool operator==(const Launch&) const = default;
};

}  // namespace skills
