#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/ui/dialog.hpp"
#include "client/ui/styled_text.hpp"
#include "support/json/json_fwd.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// The user's side of a command: results go to stdout, everything else to stderr. All text but that of `raw`
/// and `json` is made printable. Colour and progress bars appear on a terminal only. Any thread may
/// report.
class Terminal : public User {
 public:
  explicit Terminal(const Environment& environment);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override;

  /// A result and a line break, on stdout.
  void print(const StyledText& line = {});
  /// Aligned columns, one line a row. On a terminal the last column is cut to fit.
  void print(const Table& table);
  /// Indented JSON on stdout.
  void json(const Json& value);
  /// The same, if `--json` asks for it.
  void jsonIfWanted(const Json& value);
  /// Exactly these bytes on stdout. On a terminal, they too are made printable.
  void raw(std::string_view bytes);
  /// Sends what `print` gets to stderr from now on, so that stdout holds nothing but JSON. `--json` does
  /// this.
  void reserveOutput() { outputReserved_ = true; }
  bool wantsJson() const { return outputReserved_; }

  /// A line on stderr.
  void say(const StyledText& line = {});
  void note(std::string_view message) override { say(message); }
  /// "warning: message".
  void warn(std::string_view message) override;
  /// "error: cause", then "hint: next step".
  void error(const Error& failure);
  void progress(std::string_view task, std::uint64_t done, std::uint64_t total) override;

  /// Whether there is someone to ask: stdin and stderr are terminals.
  bool interactive() const override { return interactive_; }
  /// The width of stdout, if that is a terminal.
  std::optional<std::size_t> columns() const;
  /// Call before another program writes to the same streams. Throws if stdout cannot be written.
  void flush();

  bool ask(std::string_view question, bool byDefault, const Look& look) override;
  /// All that stdin holds.
  static std::string readInput();
  /// A line that is not shown while it is typed.
  std::string askSecret(std::string_view prompt);
  std::size_t pickOne(std::string_view question, const std::vector<Choice>& choices) override;
  std::vector<std::size_t> pickMany(std::string_view question, const std::vector<Choice>& choices) override;

  /// Sends every line and question to `dialog` until called with null. Flush first.
  void divert(Dialog* dialog);

 private:
  void requireSomeoneToAsk(std::string_view question);
  std::vector<std::size_t> pick(std::string_view question, const std::vector<Choice>& choices,
                                Picker::Mode mode);
  void writeOutput(std::string_view bytes);
  Dialog& dialog() { return diverted_ != nullptr ? *diverted_ : lineDialog_; }

  bool outputIsTerminal_;
  bool interactive_;
  bool outputHasColour_;
  LineDialog lineDialog_;
  Dialog* diverted_ = nullptr;
  bool outputReserved_ = false;
  std::string pendingOutput_;
  std::optional<std::chrono::steady_clock::time_point> nextProgress_;
  std::recursive_mutex mutex_;
};

}  // namespace skills
