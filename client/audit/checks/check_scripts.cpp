#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"

namespace skills::audit {
namespace {

enum class Language { Shell, Python, Other };

/// Compiles, and never runs, each source on standard input. Answers with a line each: empty, or number and
/// fault.
constexpr const char* pythonChecker = R"(
import sys, warnings
warnings.simplefilter("ignore")
for size in iter(sys.stdin.buffer.readline, b""):
    try:
        compile(sys.stdin.buffer.read(int(size)), "script", "exec", dont_inherit=True)
        print()
    except Exception as fault:
        reason = ascii(getattr(fault, "msg", fault))[1:-1]
        print(getattr(fault, "lineno", 0) or 0, "Python %d.%d: %s" % (*sys.version_info[:2], reason))
)";

Language languageOf(const RelativePath& path, std::string_view text) {
  const std::string_view shebang = text.starts_with("#!") ? text.substr(0, text.find('\n')) : "";
  if (path.text().ends_with(".py") || containsAny(shebang, {"python"})) {
    return Language::Python;
  }
  const bool isShell = shebang.empty() ? endsWithAny(path.text(), {".sh", ".bash"})
                                       : containsWord(shebang, {"sh", "bash", "dash"});
  return isShell ? Language::Shell : Language::Other;
}

/// Reports a fault that is given as its line's number, a separator and the reason.
void reportSyntax(Subject& subject, const RelativePath& path, std::string_view fault) {
  const auto digits = std::min(fault.size(), fault.find_first_not_of("0123456789"));
  subject.report(
      "B7", FindingLevel::Error, path, parseUnsigned(fault.substr(0, digits)).value_or(0),
      "it does not parse:" + shorten(fault.substr(std::min(fault.size(), fault.find(' ', digits))), 200));
}

void reportUnchecked(Subject& subject, const RelativePath& path, std::string_view program) {
  subject.report("B7", FindingLevel::Skip, path, 0,
                 fmt::format("its syntax was not checked: {} is absent or did not answer", program));
}

void checkShellSyntax(Subject& subject, const RelativePath& path) {
  // With -n a script's own `shopt -s extglob` has no effect, so its patterns would be faults.
  const auto result = runTool(subject.environment, {"bash", "--norc", "-O", "extglob", "-n"},
                              subject.files.at(path).content.bytes());
  if (!result) {
    reportUnchecked(subject, path, "bash");
  } else if (result->exitCode != 0) {
    const std::string_view fault = split(result->errors, '\n').front();
    reportSyntax(subject, path, fault.substr(std::min(fault.size(), fault.find_first_of("0123456789"))));
  }
}

/// One interpreter takes them all, since starting it costs more than compiling.
void checkPythonSyntax(Subject& subject, const std::vector<RelativePath>& paths) {
  std::string input;
  for (const RelativePath& path : paths) {
    const Blob& content = subject.files.at(path).content;
    input += fmt::format("{}\n{}", content.size(), content.bytes());
  }
  const auto result =
      runTool(subject.environment, {"python3", "-I", "-S", "-u", "-c", pythonChecker}, std::move(input));
  const auto answers = result ? splitLines(result->output) : std::vector<std::string_view>();
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (index >= answers.size()) {
      reportUnchecked(subject, paths[index], "python3");
    } else if (!answers[index].empty()) {
      reportSyntax(subject, paths[index], answers[index]);
    }
  }
}

/// A line without its comment and the insides of its strings.
std::string bareCode(std::string_view line) {
  std::string code;
  char openQuote = 0;
  for (const char letter : line) {
    if (openQuote != 0) {
      openQuote = letter == openQuote ? '\0' : openQuote;
    } else if (letter == '"' || letter == '\'') {
      openQuote = letter;
    } else if (letter == '#' || (letter == '/' && code.ends_with('/'))) {
      break;
    } else {
      code += letter;
    }
  }
  return code;
}

bool prompts(Language language, std::string_view line) {
  const std::string code = ' ' + bareCode(line);
  if (language == Language::Python) {
    return containsAny(code,
                       {" input(", "=input(", "(input(", "getpass(", "click.prompt(", "click.confirm("}) &&
           !containsWord(code, {"def"});
  }
  if (language == Language::Other) {
    return containsAny(code, {".question(", "inquirer.prompt(", "Read-Host"});
  }
  const auto read = code.find("read -");
  if (read == code.npos || isWordLetter(code[read - 1])) {
    return false;
  }
  const std::string_view command =
      std::string_view(code).substr(read, code.find_first_of(";|&", read) - read);
  return std::ranges::any_of(split(command, ' '), [](std::string_view word) {
    return word.starts_with('-') && word.ends_with('p');
  });
}

std::string stemOfScript(std::string_view name) {
  return std::string(name.substr(0, name.find('.')));
}

/// The words of the lines that import, source or `uv run` something, none of which looks at a shebang.
std::set<std::string> loadedScripts(const Subject& subject) {
  std::set<std::string> words;
  subject.forEachLine([](const RelativePath& path) { return isScript(path) || isInstructions(path); },
                      [&](const RelativePath&, const TextLine& line) {
                        if (startsWithAny(trim(line.text), {"import ", "from ", "source ", ". "}) ||
                            containsAny(line.text, {"uv run ", " -m scripts.", "require("})) {
                          for (const std::string_view word : wordsOf(line.text, [](char letter) {
                                 return isWordLetter(letter) || letter == '-';
                               })) {
                            words.emplace(word);
                          }
                        }
                      });
  return words;
}

void checkManners(Subject& subject, const RelativePath& path, std::string_view text, Language language,
                  const std::set<std::string>& loaded) {
  LineReader lines(text, false);
  bool inDocstring = false;
  while (const TextLine* line = lines.next()) {
    if (!inDocstring && prompts(language, line->text)) {
      subject.report("F3", FindingLevel::Warning, path, line->number,
                     "it waits for typed input, which an agent cannot give; take an argument instead");
    }
    const auto quotes = line->text.find(R"(""")");
    inDocstring = inDocstring != (language == Language::Python && quotes != text.npos &&
                                  quotes == line->text.rfind(R"(""")"));
  }
  // A module that other scripts import needs neither a shebang nor help.
  const bool hasShebang = text.starts_with("#!");
  const bool isProgram =
      hasShebang || language == Language::Shell ||
      (language == Language::Python ? containsAny(text, {"__main__", "sys.argv", "argparse"})
                                    : subject.files.at(path).executable);
  if (isProgram && !hasShebang && !path.text().ends_with(".ps1") && !containsAny(text, {"# /// script"}) &&
      !loaded.contains(stemOfScript(path.fileName()))) {
    subject.report("B7", FindingLevel::Warning, path, 1, "it has no shebang (#!) to name its interpreter");
  }
  if (isProgram && !containsAny(lowerAscii(text), {"--help", "usage", "argparse", "import click",
                                                   "import typer", "commander", "yargs"})) {
    subject.report("F3", FindingLevel::Info, path, 0,
                   "it has no help text from which an agent could learn to call it");
  }
}

}  // namespace

void checkScripts(Subject& subject) {
  const std::set<std::string> loaded = loadedScripts(subject);
  std::vector<RelativePath> pythonScripts;
  const auto wanted = [](const RelativePath& path) {
    return isScript(path) || (hasScriptExtension(path) && path.parent().text() == "tests");
  };
  subject.forEachText(wanted, [&](const RelativePath& path, std::string_view text) {
    const Language language = languageOf(path, text);
    if (language == Language::Shell) {
      checkShellSyntax(subject, path);
    } else if (language == Language::Python) {
      pythonScripts.push_back(path);
    }
    if (isScript(path)) {
      checkManners(subject, path, text, language, loaded);
    }
  });
  if (!pythonScripts.empty()) {
    checkPythonSyntax(subject, pythonScripts);
  }
}

}  // namespace skills::audit
