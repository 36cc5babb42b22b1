#include "client/browse/browser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "client/agents/destinations.hpp"
#include "client/browse/list.hpp"
#include "client/browse/screen.hpp"
#include "client/browse/view.hpp"
#include "client/doctor/doctor.hpp"
#include "client/workspace/suggestions.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

using namespace std::chrono_literals;

/// A plugin is only fetched once the cursor rests on it.
constexpr auto restBeforeReading = 200ms;
constexpr std::size_t listingsAtOnce = 200;
constexpr std::size_t previewsKept = 30;

/// The next or previous value of an enumeration of `count`, going round.
template <typename Enumeration>
Enumeration cycled(Enumeration value, bool forwards, std::size_t count) {
  return static_cast<Enumeration>((static_cast<std::size_t>(value) + (forwards ? 1 : count - 1)) % count);
}

class Browser {
 public:
  Browser(UserSession& session, const BrowseOptions& options, std::vector<StyledText>& changesMade)
      : session_(session),
        options_(options),
        changesMade_(changesMade),
        list_(session, options.scope),
        screen_(session.environment),
        dialog_(screen_, session.terminal, [this](const StyledText& status) { showStatus(status); }) {
    view_.query = options.query;
    restartList();
    if (hasOnlyStarter(session)) {
      view_.notice = "You have only the starter marketplace. Ctrl-E offers well-known ones.";
    }
  }

  void run() {
    while (!leaving_) {
      draw();
      const auto patience = view_.itemsAreStale ? 0ms : restBeforeReading;
      const auto key =
          screen_.readKey(view_.itemsAreStale || previewIsMissing() ? std::optional(patience) : std::nullopt);
      try {
        key ? press(*key) : catchUp();
      } catch (const Error& failure) {
        session_.terminal.error(failure);
      }
      for (const auto& line : dialog_.takeLines()) {
        view_.notice += line + "\n";
      }
    }
  }

 private:
  static std::string previewKeyOf(const BrowseItem& item) {
    return fmt::format("{} {} {}", item.id, item.source.range, item.source.skills.size());
  }

  bool previewIsMissing() const {
    return view_.current() != nullptr && !previews_.contains(previewKeyOf(*view_.current()));
  }

  /// The slow work, done when no key is waiting.
  void catchUp() {
    if (view_.itemsAreStale) {
      loadItems();
    } else if (previewIsMissing()) {
      loadPreview(*view_.current());
    }
  }

  void loadItems() {
    view_.itemsAreStale = false;
    view_.items.clear();
    rendered_ = {};
    view_.items = list_.items(view_.tab, view_.query);
    view_.cursor = std::min(view_.cursor, std::max<std::size_t>(view_.items.size(), 1) - 1);
  }

  void loadPreview(const BrowseItem& item) {
    if (previews_.size() >= previewsKept) {
      previews_.clear();
    }
    PreviewState state;
    try {
      state = previewPlugin(session_, item.source, item.plugin);
    } catch (const Error& failure) {
      state = failure;
    }
    previews_[previewKeyOf(item)] = std::move(state);
    rendered_ = {};
  }

  void renderPreview(ConsoleSize size) {
    const BrowseItem* item = view_.current();
    if (const auto wanted = std::tuple(item == nullptr ? "" : previewKeyOf(*item), view_.page, size.columns);
        item != nullptr && wanted != rendered_) {
      rendered_ = wanted;
      const auto found = previews_.find(previewKeyOf(*item));
      view_.preview = found == previews_.end() ? previewLines(*item, {}, view_.page, size.columns)
                                               : previewLines(*item, found->second, view_.page, size.columns);
    }
    view_.previewScroll =
        std::min(view_.previewScroll, view_.preview.size() - std::min(view_.preview.size(), size.rows));
  }

  void draw() {
    const BrowseLayout layout = layoutFor(screen_.size());
    const Scope& scope = list_.scope();
    view_.scope = scope.isGlobal() ? "global" : fmt::format("{} {}", scope.kindName(), scope.root.fileName());
    view_.installedCount = list_.installedCount();
    view_.outdatedCount = list_.outdatedCount();
    view_.firstShown = scrollToShow(view_.firstShown, view_.cursor, layout.list.size.rows);
    renderPreview(layout.preview.size);
    screen_.draw(frameOf(view_, screen_.size()));
  }

  void showStatus(const StyledText& status) {
    const StyledText notice = std::exchange(view_.notice, status);
    screen_.draw(frameOf(view_, screen_.size()));
    view_.notice = notice;
  }

  void restartList() {
    view_.itemsAreStale = true;
    view_.query.limit = listingsAtOnce;
    view_.cursor = 0;
    view_.previewScroll = 0;
  }

  void reload(const Scope& scope) {
    view_.itemsAreStale = true;
    previews_.clear();
    list_.open(scope);
  }

  void press(const Key& key) {
    using enum Key::Kind;
    if (key.kind == Other) {
      return;
    }
    view_.notice = {};
    // A space ticks. One between two words turns out to be part of the query.
    const bool isTick = key.kind == Text && key.text == " ";
    if (ticksBeforeSpace_ && key.kind == Text && !isTick) {
      view_.ticks = *ticksBeforeSpace_;
      view_.query.words += ' ';
    }
    ticksBeforeSpace_ = isTick && typingWord_ ? std::optional(view_.ticks) : std::nullopt;
    typingWord_ = key.kind == Text && !isTick;
    if (key.kind == Interrupt || (key.kind == Escape && view_.query.words.empty())) {
      leaving_ = true;
    } else if (!isTick && editLine(view_.query.words, key.kind == Escape ? Key{EraseLine} : key)) {
      restartList();
    } else if (key.kind == Left || key.kind == Right) {
      view_.tab = cycled(view_.tab, key.kind == Right, 3);
      view_.query.words.clear();
      view_.items.clear();
      restartList();
    } else if (key.kind == Shortcut) {
      pressShortcut(key.text);
    } else {
      if (view_.itemsAreStale) {
        loadItems();
      }
      pressOnList(key);
    }
  }

  void pressOnList(const Key& key) {
    using enum Key::Kind;
    const std::size_t previewRows = layoutFor(screen_.size()).preview.size.rows;
    if (key.kind == Text && view_.current() != nullptr) {
      tickNext(view_.ticks, *view_.current());
    } else if (key.kind == SelectAll) {
      tickAll(view_.ticks, view_.items);
    } else if (key.kind == Enter && view_.items.empty() && view_.ticks.empty() &&
               view_.tab == BrowseTab::Discover) {
      pressShortcut("e");
    } else if (key.kind == Enter) {
      review();
    } else if (key.kind == Tab || key.kind == BackTab) {
      view_.page = cycled(view_.page, key.kind == Tab, previewPageNames.size());
      view_.previewScroll = 0;
    } else if (key.kind == PageUp || key.kind == PageDown) {
      moveCursor(view_.previewScroll, key, view_.preview.size(), previewRows - 1);
    } else if (moveCursor(view_.cursor, key, view_.items.size(), 1)) {
      view_.previewScroll = 0;
      if (view_.cursor + 1 == view_.items.size() && view_.mayHaveMore()) {
        view_.query.limit += listingsAtOnce;
        view_.itemsAreStale = true;
      }
    }
  }

  void pressShortcut(const std::string& letter) {
    if (letter == "f") {
      chooseFilter();
    } else if (letter == "e") {
      if (!session_.dryRun && offerSuggestions(session_, view_.query.words)) {
        reload(list_.scope());
      }
    } else if (letter == "r") {
      reload(list_.scope());
    } else if (letter == "g") {
      const bool isGlobal = list_.scope().isGlobal();
      const Scope other =
          isGlobal ? requireProjectScope(session_.environment) : globalScope(session_.environment);
      view_.ticks.clear();
      reload(other);
    }
  }

  void chooseFilter() {
    std::vector<Choice> choices{{.label = "Everything", .detail = "no filter"}};
    for (const auto& marketplace : session_.sources().marketplaces()) {
      choices.push_back(
          {'@' + marketplace.spec.name, fmt::format("marketplace, {}", describe(marketplace.trust))});
    }
    const std::size_t firstCategory = choices.size();
    for (const auto& category : session_.sources().categories()) {
      choices.push_back({category, "category"});
    }
    Picker picker("Show", choices, Picker::Mode::One);
    try {
      dialog_.run(picker);
    } catch (const Error&) {
      return;
    }
    const std::size_t chosen = picker.chosen().front();
    if (chosen == 0) {
      view_.query = {.words = view_.query.words};
    } else if (chosen < firstCategory) {
      view_.query.marketplace = choices[chosen].label.substr(1);
    } else {
      view_.query.category = choices[chosen].label;
    }
    restartList();
  }

  /// With nothing ticked, the plugin under the cursor is meant, but never for removal or a switch.
  void review() {
    Ticks ticks = view_.ticks;
    if (const BrowseItem* item = view_.current();
        ticks.empty() && item != nullptr && item->actions().front() < PluginAction::Remove) {
      ticks.emplace(item->id, Tick{*item, item->actions().front()});
    }
    if (ticks.empty()) {
      view_.notice = view_.current() == nullptr ? "Nothing is ticked."
                     : view_.current()->standing
                         ? "Space ticks a switch. On a plugin, ticking again removes it."
                         : "That is installed already. Space ticks it for removal.";
      return;
    }
    dialog_.openSheet(fmt::format("Plan for {}", view_.scope));
    bool applied = false;
    try {
      list_.apply(ticks, options_.agents);
      applied = true;
      view_.ticks.clear();
    } catch (const Error& failure) {
      session_.terminal.error(failure);
    }
    dialog_.closeSheet();
    const auto lines = dialog_.takeLines();
    if (applied) {
      append(changesMade_, lines);
    }
    reload(list_.scope());
  }

  UserSession& session_;
  const BrowseOptions& options_;
  std::vector<StyledText>& changesMade_;
  BrowseList list_;
  Screen screen_;
  BrowseView view_;
  ScreenDialog dialog_;
  std::map<std::string, PreviewState> previews_;
  /// What `view_.preview` was made from.
  std::tuple<std::string, PreviewPage, std::size_t> rendered_;
  std::optional<Ticks> ticksBeforeSpace_;
  bool typingWord_ = false;
  bool leaving_ = false;
};

}  // namespace

void browse(UserSession& session, const BrowseOptions& options) {
  std::vector<StyledText> changesMade;
  Browser(session, options, changesMade).run();
  for (const auto& line : changesMade) {
    session.terminal.print(line);
  }
}

}  // namespace skills
