#include "client/cli/completion.hpp"

#include <algorithm>

#include "support/collections.hpp"

namespace skills {

namespace embedded {
std::string_view bashCompletion();
std::string_view zshCompletion();
std::string_view fishCompletion();
}  // namespace embedded

namespace {

/// Reads a line that is not finished, and so never fails.
class LineWalker {
 public:
  explicit LineWalker(const Command& program) { enter(program); }

  void pass(const std::string& word) {
    if (word.starts_with('-')) {
      passOption(word);
    } else if (pending_ != nullptr) {
      point_.options.back().second = word;
      pending_ = pending_->takes == OptionSpec::Takes::List ? pending_ : nullptr;
    } else if (const Command* next = findIf(command_->subcommands, [&](const Command& subcommand) {
                 return isCalled(subcommand, word);
               })) {
      enter(*next);
    } else if (word != "help" || command_->subcommands.empty()) {
      ++positionals_;
    }
  }

  CompletionPoint finish(const std::string& word) {
    std::size_t start = 0;
    if (const std::size_t equals = word.find('='); word.starts_with("--") && equals != std::string::npos) {
      pending_ = findOption(spec_, word);
      start = equals + 1;
    }
    if (word.starts_with('-') && start == 0) {
      offerOptions();
    } else if (pending_ != nullptr) {
      offerValues(pending_->choices, pending_->completion);
      start = pending_->takes == OptionSpec::Takes::List ? std::max(start, word.rfind(',') + 1) : start;
    } else if (start == 0) {
      offerPositionals();
    }
    point_.lead = word.substr(0, start);
    point_.typed = word.substr(start);
    return std::move(point_);
  }

 private:
  void enter(const Command& command) {
    command_ = &command;
    spec_ = command;
    append(spec_.options, commonOptions());
  }

  void passOption(const std::string& word) {
    const OptionSpec* option = findOption(spec_, word);
    const std::size_t equals = word.find('=');
    pending_ = option != nullptr && option->takes != OptionSpec::Takes::Nothing && equals == std::string::npos
                   ? option
                   : nullptr;
    if (option != nullptr) {
      point_.options.emplace_back(spellingsOf(*option).front(),
                                  equals == std::string::npos ? "" : word.substr(equals + 1));
    }
  }

  void offerOptions() {
    for (const auto& option : spec_.options) {
      point_.suggestions.push_back(
          {option.name.empty() ? spellingsOf(option).front() : "--" + option.name, option.help});
    }
  }

  void offerValues(const std::vector<std::string>& choices, Completion kind) {
    point_.kind = kind;
    for (const auto& choice : choices) {
      point_.suggestions.push_back({choice, {}});
    }
  }

  void offerPositionals() {
    for (const auto& subcommand : command_->subcommands) {
      if (positionals_ == 0) {
        point_.suggestions.push_back({subcommand.name, subcommand.summary});
      }
    }
    const auto& positionals = spec_.positionals;
    if (positionals_ < positionals.size() || (!positionals.empty() && takesMany(positionals.back()))) {
      const PositionalSpec& positional = positionals[std::min(positionals_, positionals.size() - 1)];
      offerValues(positional.choices, positional.completion);
    }
  }

  const Command* command_ = nullptr;
  Command spec_;
  /// The option that the next word is a value of.
  const OptionSpec* pending_ = nullptr;
  std::size_t positionals_ = 0;
  CompletionPoint point_;
};

}  // namespace

CompletionPoint locateCursor(const Command& program, const std::vector<std::string>& words) {
  LineWalker walker(program);
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    walker.pass(words[index]);
  }
  return walker.finish(words.empty() ? "" : words.back());
}

std::string_view completionScript(std::string_view shell) {
  if (shell == "bash") {
    return embedded::bashCompletion();
  }
  return shell == "zsh" ? embedded::zshCompletion() : embedded::fishCompletion();
}

}  // namespace skills
