#include "index/site/markdown_html.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "index/site/markdown_reader.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string tagOf(MD_BLOCKTYPE type, const void* detail) {
  if (type == MD_BLOCK_H) {
    return fmt::format("h{}", std::min(static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level + 2, 6U));
  }
  static const std::map<MD_BLOCKTYPE, std::string> tags{{MD_BLOCK_QUOTE, "blockquote"},
                                                        {MD_BLOCK_UL, "ul"},
                                                        {MD_BLOCK_OL, "ol"},
                                                        {MD_BLOCK_LI, "li"},
                                                        {MD_BLOCK_CODE, "pre"},
                                                        {MD_BLOCK_P, "p"},
                                                        {MD_BLOCK_TABLE, "table"},
                                                        {MD_BLOCK_THEAD, "thead"},
                                                        {MD_BLOCK_TBODY, "tbody"},
                                                        {MD_BLOCK_TR, "tr"},
                                                        {MD_BLOCK_TH, "th"},
                                                        {MD_BLOCK_TD, "td"}};
  const auto found = tags.find(type);
  return found == tags.end() ? "div" : found->second;
}

std::string tagOf(MD_SPANTYPE type) {
  static const std::map<MD_SPANTYPE, std::string> tags{
      {MD_SPAN_EM, "em"}, {MD_SPAN_STRONG, "strong"}, {MD_SPAN_CODE, "code"}, {MD_SPAN_DEL, "del"}};
  const auto found = tags.find(type);
  return found == tags.end() ? "span" : found->second;
}

constexpr std::size_t longestHeading = 500;

std::string anchorOf(std::string_view heading) {
  std::string anchor;
  for (std::size_t at = 0; at < heading.size();) {
    const auto letter = static_cast<utf8proc_int32_t>(nextCodePoint(heading, at));
    const utf8proc_category_t category = utf8proc_category(letter);
    if (letter == ' ' || letter == '-') {
      anchor += '-';
    } else if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_PC) {
      appendUtf8(anchor, static_cast<char32_t>(utf8proc_tolower(letter)));
    }
  }
  return anchor;
}

/// A bare word is more often a command or a key than the folder of that name.
bool looksLikePath(std::string_view code) {
  return code.find_first_of("./") != std::string_view::npos &&
         code.find_first_not_of("./") != std::string_view::npos &&
         code.find_first_of("#?") == std::string_view::npos;
}

class HtmlWriter : public MarkdownReader {
 public:
  HtmlWriter(std::string idPrefix, LinkResolver resolve)
      : idPrefix_(std::move(idPrefix)), resolve_(std::move(resolve)) {}

  Html result;
  std::set<std::string> anchors;

 private:
  void open(const std::string& tag, const Html& attributes = {}) {
    result += html("<{}{}>", tag, attributes);
    openTags_.push_back(tag);
  }

  void close() {
    result += html("</{}>", openTags_.back());
    openTags_.pop_back();
  }

  void openLink(const MD_ATTRIBUTE& target) {
    const std::string address = replaceAll({target.text, target.size}, "&amp;", "&");
    if (isSafeLink(address) && linkDepth_ == 0) {
      open("a", html(R"( href="{}" rel="nofollow noopener noreferrer")", address));
    } else if (const auto place = linkDepth_ == 0 && resolve_ ? resolve_(address) : std::nullopt) {
      open("a", html(R"( href="{}")", *place));
    } else {
      open("span");
    }
    ++linkDepth_;
  }

  void enterBlock(MD_BLOCKTYPE type, const void* detail) override {
    if (type == MD_BLOCK_HR) {
      result += html("<hr>");
    } else if (type == MD_BLOCK_OL) {
      open("ol", html(R"( start="{}")", static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start));
    } else if (type == MD_BLOCK_TABLE) {
      open("table", html(R"( tabindex="0")"));
    } else {
      open(tagOf(type, detail));
    }
    if (type == MD_BLOCK_H) {
      heading_ = {result.markup.size() - 1, ""};
    }
    if (const auto* item = static_cast<const MD_BLOCK_LI_DETAIL*>(detail);
        type == MD_BLOCK_LI && item->is_task != 0) {
      result += html("{} ", item->task_mark == ' ' ? "☐" : "☑");
    }
  }

  void leaveBlock(MD_BLOCKTYPE type, const void* /*detail*/) override {
    if (type == MD_BLOCK_H) {
      const std::string slug = anchorOf(heading_.second);
      std::string anchor = slug;
      while (!anchors.insert(anchor).second) {
        anchor = fmt::format("{}-{}", slug, ++repeats_[slug]);
      }
      result.markup.insert(heading_.first, html(R"( id="{}{}")", idPrefix_, anchor).markup);
    }
    if (type != MD_BLOCK_HR) {
      close();
    }
  }

  void enterSpan(MD_SPANTYPE type, const void* detail) override {
    if (type == MD_SPAN_A) {
      openLink(static_cast<const MD_SPAN_A_DETAIL*>(detail)->href);
    } else if (type == MD_SPAN_IMG) {
      openLink(static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src);
      result += html("Image: ");
    } else {
      code_ = {result.markup.size(), ""};
      open(tagOf(type));
    }
  }

  void leaveSpan(MD_SPANTYPE type, const void* /*detail*/) override {
    linkDepth_ -= type == MD_SPAN_A || type == MD_SPAN_IMG ? 1 : 0;
    close();
    const bool mayLink = type == MD_SPAN_CODE && linkDepth_ == 0 && resolve_ && looksLikePath(code_.second);
    if (const auto place = mayLink ? resolve_(code_.second) : std::nullopt) {
      result.markup.insert(code_.first, html(R"(<a href="{}">)", *place).markup);
      result += html("</a>");
    }
  }

  void addText(MD_TEXTTYPE type, std::string_view text) override {
    if (type == MD_TEXT_BR) {
      result += html("<br>");
    } else if (type == MD_TEXT_ENTITY) {
      // md4c has checked its form, and an entity is always read as text.
      result.markup += text;
    } else {
      result.markup += toMarkup(text);
      heading_.second += heading_.second.size() < longestHeading ? text : "";
      code_.second += type == MD_TEXT_CODE ? text : "";
    }
  }

  std::string idPrefix_;
  LinkResolver resolve_;
  /// Where the last heading's id goes, and the text since it began.
  std::pair<std::size_t, std::string> heading_;
  /// Where the last span began, and the code since then.
  std::pair<std::size_t, std::string> code_;
  std::map<std::string, int> repeats_;
  std::vector<std::string> openTags_;
  int linkDepth_ = 0;
};

}  // namespace

Html markdownToHtml(std::string_view markdown, const std::string& idPrefix, const LinkResolver& resolve) {
  HtmlWriter writer(idPrefix, resolve);
  writer.read(markdown);
  return std::move(writer.result);
}

std::set<std::string> anchorsOf(std::string_view markdown) {
  HtmlWriter writer("", nullptr);
  writer.read(markdown);
  return std::move(writer.anchors);
}

}  // namespace skills
