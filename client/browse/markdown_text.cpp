#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "client/browse/view.hpp"
#include "index/site/markdown_reader.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

constexpr std::size_t narrowestText = 8;

std::string_view decodeEntity(std::string_view entity) {
  static const std::map<std::string_view, std::string_view> common{
      {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&nbsp;", " "}, {"&mdash;", "—"}};
  const auto found = common.find(entity);
  return found == common.end() ? entity : found->second;
}

class LineWriter : public MarkdownReader {
 public:
  explicit LineWriter(std::size_t columns) : columns_(columns) {}
  std::vector<StyledText> lines;

 private:
  /// What a quotation, a list item or a code block puts before its first line, and before the others.
  struct Margin {
    StyledText first;
    StyledText rest;
  };

  void flush() {
    if (pending_.empty()) {
      return;
    }
    Margin whole;
    for (auto& margin : margins_) {
      if (whole.rest.width() < columns_ / 2) {
        whole.first += std::exchange(margin.first, margin.rest);
        whole.rest += margin.rest;
      }
    }
    append(lines, wrapAfter(whole.first, std::exchange(pending_, {}), columns_, whole.rest));
  }

  void separate() {
    if (listCounters_.empty() && !lines.empty() && !lines.back().empty()) {
      lines.emplace_back();
    }
  }

  void startItem(const MD_BLOCK_LI_DETAIL& item) {
    auto& counter = listCounters_.back();
    std::string marker = counter ? fmt::format("{}. ", (*counter)++) : "• ";
    if (item.is_task != 0) {
      marker = item.task_mark == ' ' ? "[ ] " : "[x] ";
    }
    const StyledText first = styled(Style::Faint, marker);
    margins_.push_back({first, StyledText().padded(first.width())});
  }

  void enterBlock(MD_BLOCKTYPE type, const void* detail) override {
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
      pending_ += styled(Style::Faint, pending_.empty() ? "" : " │ ");
      styles_.push_back(type == MD_BLOCK_TH ? Style::Strong : Style::Plain);
      return;
    }
    flush();
    styles_.push_back(type == MD_BLOCK_H ? Style::Strong : Style::Plain);
    if (type != MD_BLOCK_TR && type != MD_BLOCK_TBODY) {
      separate();
    }
    if (type == MD_BLOCK_UL) {
      listCounters_.emplace_back();
    } else if (type == MD_BLOCK_OL) {
      listCounters_.emplace_back(static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start);
    } else if (type == MD_BLOCK_LI) {
      startItem(*static_cast<const MD_BLOCK_LI_DETAIL*>(detail));
    } else if (type == MD_BLOCK_QUOTE || type == MD_BLOCK_CODE) {
      const StyledText margin = styled(Style::Faint, type == MD_BLOCK_QUOTE ? "│ " : "  ");
      margins_.push_back({margin, margin});
    } else if (type == MD_BLOCK_HR) {
      pending_ = styled(Style::Faint, "────────");
    }
  }

  void leaveBlock(MD_BLOCKTYPE type, const void* /*detail*/) override {
    styles_.pop_back();
    if (type != MD_BLOCK_TH && type != MD_BLOCK_TD) {
      flush();
    }
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
      listCounters_.pop_back();
    } else if (type == MD_BLOCK_LI || type == MD_BLOCK_QUOTE || type == MD_BLOCK_CODE) {
      margins_.pop_back();
    }
  }

  void enterSpan(MD_SPANTYPE type, const void* /*detail*/) override {
    styles_.push_back(type == MD_SPAN_STRONG || type == MD_SPAN_EM ? Style::Strong : styles_.back());
    if (type == MD_SPAN_A) {
      linkText_.clear();
    }
  }

  /// An agent reads where a link leads, so the reader is shown that too.
  void leaveSpan(MD_SPANTYPE type, const void* detail) override {
    styles_.pop_back();
    if (type == MD_SPAN_A || type == MD_SPAN_IMG) {
      const MD_ATTRIBUTE& target = type == MD_SPAN_A ? static_cast<const MD_SPAN_A_DETAIL*>(detail)->href
                                                     : static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src;
      const std::string_view address(target.text, target.size);
      pending_ += styled(Style::Faint, address == linkText_ ? "" : fmt::format(" ({})", address));
    }
  }

  void addText(MD_TEXTTYPE type, std::string_view text) override {
    linkText_ = text;
    if (type == MD_TEXT_SOFTBR) {
      text = " ";
    } else if (type == MD_TEXT_ENTITY) {
      text = decodeEntity(text);
    }
    pending_ += styled(type == MD_TEXT_CODE ? Style::Accent : styles_.back(), text);
  }

  std::size_t columns_;
  StyledText pending_;
  std::string linkText_;
  std::vector<Style> styles_;
  std::vector<Margin> margins_;
  /// One for each open list; empty for a list with bullets.
  std::vector<std::optional<unsigned>> listCounters_;
};

}  // namespace

std::vector<StyledText> wrapAfter(const StyledText& lead, const StyledText& text, std::size_t columns,
                                  const StyledText& hanging) {
  const std::size_t indent = lead.width();
  auto lines = text.wrapped(std::max(columns, indent + narrowestText) - indent);
  for (auto& line : lines) {
    line = (&line == &lines.front() ? lead : hanging.padded(indent)) + line;
  }
  return lines;
}

std::vector<StyledText> markdownToLines(std::string_view markdown, std::size_t columns) {
  LineWriter writer(columns);
  writer.read(markdown);
  return std::move(writer.lines);
}

}  // namespace skills
