#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "client/cli/command.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

// The only file that includes CLI11, which is slow to compile.

namespace skills {
namespace {

using Words = std::vector<std::string>;
using Takes = OptionSpec::Takes;

bool looksLikeOption(std::string_view word) {
  return word.size() > 1 && word.front() == '-';
}

/// CLI11 sorts the words into options and the rest. The checks are ours, so that each has a next step.
class Parser {
 public:
  Parser(const Command& spec, std::string_view path) : spec_(spec), path_(path) {}

  Arguments parse(const Words& words) {
    const auto separator = std::ranges::find(words, "--");
    Words positionals = takeOptions({words.begin(), separator});
    positionals.insert(positionals.end(), separator == words.end() ? separator : separator + 1, words.end());
    takePositionals(positionals);
    for (const auto& option : spec_.options) {
      if (option.required && !values_.contains(option.name)) {
        fail(fmt::format("`{}` needs --{} {}", path_, option.name, option.valueName), exampleAdvice());
      }
    }
    return Arguments(std::move(values_));
  }

 private:
  [[noreturn]] void fail(const std::string& cause, std::string_view advice = {}) const {
    throw Error(ExitCode::Usage, cause, fmt::format("{}see `{} --help`", advice, path_));
  }

  std::string exampleAdvice() const {
    return spec_.examples.empty() ? "" : fmt::format("for example `{}`; ", spec_.examples.front().command);
  }

  [[noreturn]] void failForLackOfValue(const OptionSpec& option) const {
    fail(fmt::format("--{} needs a value", option.name),
         fmt::format("write `--{} {}`; ", option.name, option.valueName));
  }

  [[noreturn]] void failForUnknownOption(std::string_view word) const {
    Words known{"--help"};
    for (const auto& option : spec_.options) {
      append(known, spellingsOf(option));
    }
    std::erase_if(known, [](const std::string& spelling) { return !spelling.starts_with("--"); });
    // What follows "=" could be a secret.
    const std::string_view name = word.substr(0, word.find('='));
    fail(fmt::format("`{}` has no option {}", path_, name), name.size() > 2 ? didYouMean(name, known) : "");
  }

  /// The option that a word ends with: itself, or the last letter of a bundle such as "-ga".
  const OptionSpec* lastOptionOf(std::string_view word) const {
    if (word.starts_with("--")) {
      const OptionSpec* option = findOption(spec_, word);
      if (option == nullptr) {
        failForUnknownOption(word);
      }
      return option;
    }
    if (findOption(spec_, fmt::format("-{}", word)) != nullptr) {
      failForUnknownOption(word);
    }
    for (std::size_t index = 1; index < word.size(); ++index) {
      const OptionSpec* option = findOption(spec_, std::string{'-', word[index]});
      if (option == nullptr) {
        failForUnknownOption(word);
      }
      if (index + 1 == word.size()) {
        return option;
      }
      if (option->takes != Takes::Nothing) {
        break;
      }
    }
    return nullptr;
  }

  /// Rejects what CLI11 would guess at, such as taking the next option for a missing value.
  Words screen(const Words& words) const {
    Words screened;
    for (std::size_t index = 0; index < words.size(); ++index) {
      std::string word = words[index];
      if (word.size() > 2 && word[0] == '-' && word[1] != '-' && word[2] == '=') {
        const OptionSpec* named = findOption(spec_, word);
        word = named == nullptr ? word : "--" + named->name + word.substr(2);
      }
      screened.push_back(word);
      const OptionSpec* option = looksLikeOption(word) ? lastOptionOf(word) : nullptr;
      if (option == nullptr) {
        continue;
      }
      const std::size_t equals = word.find('=');
      if (option->takes == Takes::Nothing) {
        if (equals != std::string::npos) {
          fail(fmt::format("--{} takes no value", option->name));
        }
      } else if (equals == std::string::npos) {
        ++index;
        if (index == words.size() ||
            (looksLikeOption(words[index]) && !parseUnsigned(words[index].substr(1)))) {
          failForLackOfValue(*option);
        }
        screened.push_back(words[index]);
      } else if (equals + 1 == word.size()) {
        failForLackOfValue(*option);
      } else if (option->takes == Takes::List) {
        // "--agent=codex" is complete: this ends the list.
        screened.emplace_back("--");
      }
    }
    return screened;
  }

  /// Returns the words that belong to no option.
  Words takeOptions(const Words& words) {
    if (std::ranges::none_of(words, looksLikeOption)) {
      return words;
    }
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::vector<const CLI::Option*> parsed;
    for (const auto& option : spec_.options) {
      const std::string names = join(spellingsOf(option), ",");
      CLI::Option* added = option.takes == Takes::Nothing ? app.add_flag(names) : app.add_option(names);
      if (option.takes == Takes::List) {
        added->expected(1, -1)->allow_extra_args();
      }
      parsed.push_back(added->take_all());
    }
    Words reversed = screen(words);
    std::ranges::reverse(reversed);
    try {
      app.parse(std::move(reversed));
    } catch (const CLI::Error& failure) {
      fail(failure.what());
    }
    for (std::size_t index = 0; index < parsed.size(); ++index) {
      if (parsed[index]->count() > 0) {
        values_[spec_.options[index].name] = valuesOf(spec_.options[index], parsed[index]->results());
      }
    }
    return app.remaining();
  }

  Words valuesOf(const OptionSpec& option, const Words& given) const {
    Words values;
    if (option.takes == Takes::Nothing) {
      return values;
    }
    for (const auto& word : given) {
      if (option.takes == Takes::One) {
        addOnce(values, word);
        continue;
      }
      for (const auto piece : split(word, ',')) {
        addOnce(values, std::string(trim(piece)));
      }
    }
    std::erase(values, "");
    if (values.empty()) {
      failForLackOfValue(option);
    }
    if (option.takes == Takes::One && !option.repeats && values.size() > 1) {
      fail(fmt::format("--{} was given more than once", option.name), "give it one value; ");
    }
    if (option.respell != nullptr) {
      values = mapped(values, option.respell);
    }
    checkChoices("--" + option.name, values, option.choices);
    return values;
  }

  void checkChoices(std::string_view name, const Words& values, const Words& choices) const {
    for (const auto& value : values) {
      if (!choices.empty() && !contains(choices, value)) {
        throw Error(ExitCode::Usage, fmt::format("{} cannot be `{}`", name, value),
                    fmt::format("{}choose from {}", didYouMean(value, choices), join(choices, ", ")));
      }
    }
  }

  [[noreturn]] void failForMissing(const PositionalSpec& positional) const {
    const OptionSpec* greedy = findIf(spec_.options, [&](const OptionSpec& option) {
      return option.takes == Takes::List && values_.contains(option.name) &&
             values_.at(option.name).size() > 1;
    });
    fail(fmt::format("`{}` needs {}", path_, positional.name),
         greedy == nullptr ? exampleAdvice()
                           : fmt::format("--{} takes every word after it, so put {} first; ", greedy->name,
                                         positional.name));
  }

  void takePositionals(const Words& words) {
    auto next = words.begin();
    for (const auto& positional : spec_.positionals) {
      if (next == words.end()) {
        if (isRequired(positional)) {
          failForMissing(positional);
        }
        continue;
      }
      const auto end = takesMany(positional) ? words.end() : next + 1;
      const Words& values = values_[positional.name] = {next, end};
      checkChoices(positional.name, values, positional.choices);
      next = end;
    }
    if (next != words.end()) {
      fail(fmt::format("`{}` did not expect `{}`", path_, *next));
    }
  }

  const Command& spec_;
  std::string_view path_;
  Arguments::Values values_;
};

}  // namespace

Arguments parseArguments(const Command& spec, std::string_view path, const Words& words) {
  return Parser(spec, path).parse(words);
}

bool Arguments::has(std::string_view name) const {
  return values_.contains(name);
}

const std::vector<std::string>& Arguments::values(std::string_view name) const {
  static const std::vector<std::string> none;
  const auto found = values_.find(name);
  return found == values_.end() ? none : found->second;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto& all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

const std::string& Arguments::required(std::string_view name) const {
  return values(name).at(0);
}

std::uint64_t Arguments::count(std::string_view name, std::uint64_t fallback) const {
  const auto text = value(name);
  if (!text) {
    return fallback;
  }
  const std::uint64_t number = parseUnsigned(*text).value_or(0);
  if (number == 0) {
    throw Error(ExitCode::Usage, fmt::format("--{} takes a whole number above zero, not `{}`", name, *text),
                fmt::format("write it like `--{} 10`", name));
  }
  return number;
}

}  // namespace skills
