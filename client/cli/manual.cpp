#include "client/cli/manual.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// One outline, which each format writes in its own way. Text marks code with backquotes.
class ManualWriter {
 public:
  virtual ~ManualWriter() = default;
  std::string text;

  virtual void heading(int level, const std::string& title) = 0;
  virtual void paragraph(std::string_view words) = 0;
  virtual void definitions(std::string_view termHeading, const Definitions& list) = 0;
  virtual void examples(const std::vector<Example>& list) = 0;
};

class MarkdownWriter : public ManualWriter {
 public:
  void heading(int level, const std::string& title) override {
    text += fmt::format("\n{} {}\n", std::string(level + 1, '#'), title);
  }

  void paragraph(std::string_view words) override { text += fmt::format("\n{}\n", words); }

  void definitions(std::string_view termHeading, const Definitions& list) override {
    text += fmt::format("\n| {} | Meaning |\n|---|---|\n", termHeading);
    for (const auto& [term, meaning] : list) {
      text += fmt::format("| `{}` | {} |\n", replaceAll(term, "|", "\\|"), replaceAll(meaning, "|", "\\|"));
    }
  }

  void examples(const std::vector<Example>& list) override {
    text += "\n```sh\n";
    for (const auto& [command, explanation] : list) {
      text += fmt::format("# {}\n{}\n", explanation, command);
    }
    text += "```\n";
  }
};

class RoffWriter : public ManualWriter {
 public:
  void heading(int level, const std::string& title) override {
    text += fmt::format("{} \"{}\"\n", level == 1 ? ".SH" : ".SS", level == 1 ? inCapitals(title) : title);
  }

  void paragraph(std::string_view words) override { text += fmt::format(".PP\n{}\n", escaped(words)); }

  void definitions(std::string_view /*termHeading*/, const Definitions& list) override {
    for (const auto& [term, meaning] : list) {
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", escaped(term), escaped(meaning));
    }
  }

  void examples(const std::vector<Example>& list) override {
    for (const auto& [command, explanation] : list) {
      text += fmt::format(".PP\n{}:\n.RS\n\\fB{}\\fR\n.RE\n", escaped(explanation), escaped(command));
    }
  }

 private:
  /// Hyphens and quotes are spelt out, so that a command copied from the page works.
  static std::string escaped(std::string_view words) {
    static const std::map<char32_t, std::string_view> escapes{{'-', "\\-"},   {'\\', "\\e"},  {'\'', "\\(aq"},
                                                              {'^', "\\(ha"}, {'~', "\\(ti"}, {'\n', " "}};
    std::string roff = "\\&";
    bool inCode = false;
    for (std::size_t position = 0; position < words.size();) {
      const char32_t character = nextCodePoint(words, position);
      if (character == '`') {
        roff += std::exchange(inCode, !inCode) ? "\\fR" : "\\fB";
      } else if (const auto found = escapes.find(character); found != escapes.end()) {
        roff += found->second;
      } else if (character >= 0x80) {
        roff += fmt::format("\\[u{:04X}]", static_cast<unsigned>(character));
      } else {
        roff += static_cast<char>(character);
      }
    }
    return roff;
  }

  static std::string inCapitals(std::string title) {
    for (char& letter : title) {
      letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    return title;
  }
};

void writeCommand(ManualWriter& writer, const Command& command) {
  writer.heading(2, command.path);
  writer.paragraph(fmt::format("`{}`", usageOf(command)));
  writer.paragraph(
      command.summary +
      (command.aliases.empty() ? "." : fmt::format(". Also called `{}`.", join(command.aliases, "`, `"))));
  for (const auto paragraph : splitLines(command.description)) {
    if (!paragraph.empty()) {
      writer.paragraph(paragraph);
    }
  }
  Definitions arguments = definitionsOf(command.positionals);
  append(arguments, definitionsOf(command.options));
  if (!arguments.empty()) {
    writer.definitions("Argument", arguments);
  }
  if (!command.examples.empty()) {
    writer.examples(command.examples);
  }
  for (const auto& subcommand : command.subcommands) {
    writeCommand(writer, subcommand);
  }
}

void writeConventions(ManualWriter& writer, const Command& program) {
  writer.heading(1, "Conventions");
  writer.paragraph(
      "Results go to stdout. Progress, warnings and errors go to stderr. On a terminal, a command that "
      "writes shows its plan and asks first, unless it is given `-y`. Without a terminal it goes ahead if "
      "nothing is left to choose.");
  writer.paragraph(
      "An option shown with `...` takes a list: repeat it, or separate the values with spaces or commas. It "
      "takes every word up to the next option, so put other arguments before it, or write `--option=value`. "
      "The word `--` ends the options.");
  Definitions options = definitionsOf(commonOptions());
  append(options, definitionsOf(program.options));
  writer.definitions("Option", options);

  writer.heading(1, "Exit status");
  writer.definitions(
      "Code",
      {{"0", "Done, or nothing to do"},
       {"1", "Could not run: the network, the disk, an unreadable file or a declined question"},
       {"2", "A bad command line, or a choice that needs a terminal"},
       {"3",
        "A valid request with a negative answer: not found, ambiguous, occupied, in conflict, revoked or "
        "barred by policy"},
       {"4", "Verification failed: a signature, a digest, an expiry date, a rollback or an unsafe archive"}});
  writer.paragraph("`skills audit` uses only 0, 1 (an error, or a warning under `--strict`) and 2.");

  writer.heading(1, "Environment");
  writer.definitions(
      "Variable",
      {{"SKILLS_HOME", "Keeps the config, cache and state folders here, in place of the system's usual ones"},
       {"SKILLS_POLICY", "A policy file to obey, besides the machine's"},
       {"SKILLS_PROFILE", "The profiles to have on, separated by commas, or `none`"},
       {"SKILLS_KEY_PASSPHRASE", "The passphrase of a registry's keys, where there is no terminal to ask on"},
       {"SKILLS_HTTP_TIMEOUT", "How many seconds a reply may stall"},
       {"SKILLS_CLONE_TIMEOUT_MS", "How many milliseconds a git fetch may take"},
       {"SKILLS_API_URL", "The public directory that `skills find` asks"},
       {"INSTALL_INTERNAL_SKILLS", "Set to 1, also offers the skills that a source marks as internal"},
       {"NO_COLOR", "Turns colour off"}});
}

void writeManual(ManualWriter& writer, const Command& program) {
  writeConventions(writer, program);
  std::string section;
  for (const auto& command : program.subcommands) {
    if (std::exchange(section, command.section) != command.section) {
      writer.heading(1, section);
    }
    writeCommand(writer, command);
  }
}

}  // namespace

std::string referenceOf(const Command& program) {
  MarkdownWriter writer;
  writer.text =
      "# Command reference\n\n<!-- Generated from the command definitions. To renew it: "
      "SKILLS_UPDATE_REFERENCE=1 ctest --test-dir build-dev -R Manual -->\n\n| Command | What it does "
      "|\n|---|---|\n";
  for (const auto& command : program.subcommands) {
    writer.text += fmt::format("| [`{}`](#{}) | {} |\n", command.name, replaceAll(command.path, " ", "-"),
                               command.summary);
  }
  writeManual(writer, program);
  return writer.text;
}

std::string manPageOf(const Command& program, std::string_view version) {
  RoffWriter writer;
  writer.text =
      fmt::format(".TH SKILLS 1 \"\" \"skills {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nskills \\- {}\n",
                  version, program.summary);
  writer.heading(1, "Synopsis");
  writer.paragraph(fmt::format("`{}`", usageOf(program)));
  writer.examples(program.examples);
  writeManual(writer, program);
  return writer.text;
}

}  // namespace skills
