#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "client/cli/command.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Words = std::vector<std::string>;
using Takes = OptionSpec::Takes;

bool looksLikeOption(std::string_view word) {
  return word.size() > 1 && word.front() == '-';
}

/// Sorts the words into options and the rest. It guesses at nothing, and each refusal has a next step.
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

  /// An option as it was typed, with the value that is part of the same word.
  struct Typed {
    const OptionSpec* option = nullptr;
    std::optional<std::string> value;
    bool hasEquals = false;
  };

  /// A word is one option, or a bundle of letters such as "-ga" or "-gacodex".
  std::vector<Typed> optionsIn(const std::string& word) const {
    if (const OptionSpec* option = findOption(spec_, word)) {
      const std::size_t equals = word.find('=');
      return {equals == std::string::npos ? Typed{option} : Typed{option, word.substr(equals + 1), true}};
    }
    if (word.starts_with("--") || findOption(spec_, "-" + word) != nullptr) {
      failForUnknownOption(word);
    }
    std::vector<Typed> bundle;
    for (std::size_t index = 1; index < word.size(); ++index) {
      const OptionSpec* option = findOption(spec_, std::string{'-', word[index]});
      if (option == nullptr) {
        failForUnknownOption(word);
      }
      bundle.push_back({option});
      if (option->takes != Takes::Nothing && index + 1 < word.size()) {
        bundle.back().value = word.substr(index + 1);
        break;
      }
    }
    return bundle;
  }

  /// Takes the option's values from the words that start at `next`.
  void takeValues(const Typed& typed, const Words& words, std::size_t& next, Words& values) const {
    const OptionSpec& option = *typed.option;
    if (option.takes == Takes::Nothing) {
      if (typed.value) {
        fail(fmt::format("--{} takes no value", option.name));
      }
      return;
    }
    const bool follows =
        next < words.size() && (!looksLikeOption(words[next]) || parseUnsigned(words[next].substr(1)));
    if (typed.value ? typed.value->empty() : !follows) {
      failForLackOfValue(option);
    }
    values.push_back(typed.value ? *typed.value : words[next++]);
    // "--agent=codex" is complete.
    while (option.takes == Takes::List && !typed.hasEquals && next < words.size() &&
           !looksLikeOption(words[next])) {
      values.push_back(words[next++]);
    }
  }

  /// Returns the words that belong to no option.
  Words takeOptions(const Words& words) {
    Words rest;
    std::map<const OptionSpec*, Words> given;
    for (std::size_t next = 0; next < words.size();) {
      const std::string& word = words[next++];
      if (!looksLikeOption(word)) {
        rest.push_back(word);
        continue;
      }
      for (const Typed& typed : optionsIn(word)) {
        takeValues(typed, words, next, given[typed.option]);
      }
    }
    for (const auto& [option, values] : given) {
      values_[option->name] = valuesOf(*option, values);
    }
    return rest;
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
