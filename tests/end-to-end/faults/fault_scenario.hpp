#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/harness/fault_injection.hpp"

namespace skills::test {

using Words = std::vector<std::string>;

/// A command that can be run again and again from one starting point, with a fault each time.
class FaultScenario : public Sandbox {
 public:
  enum class Operation { Add, Update, Remove, Undo, ChangeLayout, Park };
  struct Layout {
    bool global = false;
    /// What the filesystem cannot do.
    std::string lacks;
    /// Puts `~/.agents` below this folder.
    Path otherFilesystem;
    /// "plugin" or "loose" makes the source a plugin with hooks and a command, and starts in that layout.
    std::string ofPlugin;
  };

  FaultScenario(Operation operation, Layout layout);

  /// The calls that the command makes when nothing goes wrong.
  const std::vector<std::string>& calls() const { return calls_; }
  const Words& command() const { return command_; }
  void rewind() const;
  Outcome runWith(const Fault& fault, const Words& arguments) const;
  /// Checks all that must hold after the command ended like this.
  void expectNothingBroken(const Outcome& outcome) const;

 private:
  Words scoped(Words words) const;
  void prepare(Operation operation);
  /// What agents and git can see.
  Files visible() const;
  void expectWholeSkills() const;
  void expectNoLeftovers() const;

  Layout layout_;
  std::unique_ptr<TemporaryFolder> elsewhere_;
  std::vector<Path> changing_;
  Words command_;
  std::vector<std::string> calls_;
  Files before_;
  Files after_;
  std::string listBefore_;
  std::string listAfter_;
  bool undoable_ = true;
};

}  // namespace skills::test
