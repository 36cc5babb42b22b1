#pragma once

#include <md4c.h>

#include <string_view>

namespace skills {

/// Walks GitHub-flavoured Markdown. Raw HTML is off: it arrives as ordinary text.
class MarkdownReader {
 public:
  virtual ~MarkdownReader() = default;
  void read(std::string_view markdown);

 protected:
  /// `detail` is md4c's description of that type of block or span.
  virtual void enterBlock(MD_BLOCKTYPE type, const void* detail) = 0;
  virtual void leaveBlock(MD_BLOCKTYPE type, const void* detail) = 0;
  virtual void enterSpan(MD_SPANTYPE type, const void* detail) = 0;
  virtual void leaveSpan(MD_SPANTYPE type, const void* detail) = 0;
  virtual void addText(MD_TEXTTYPE type, std::string_view text) = 0;
};

}  // namespace skills
