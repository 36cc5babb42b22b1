#include "index/site/markdown_reader.hpp"

#include <new>

namespace skills {
namespace {

/// An md4c callback that calls a method of the reader.
template <typename Type, void (MarkdownReader::*Method)(Type, const void*)>
int callReader(Type type, void* detail, void* reader) {
  (static_cast<MarkdownReader*>(reader)->*Method)(type, detail);
  return 0;
}

}  // namespace

void MarkdownReader::read(std::string_view markdown) {
  const MD_PARSER parser{
      .flags = MD_DIALECT_GITHUB | MD_FLAG_NOHTML,
      .enter_block = callReader<MD_BLOCKTYPE, &MarkdownReader::enterBlock>,
      .leave_block = callReader<MD_BLOCKTYPE, &MarkdownReader::leaveBlock>,
      .enter_span = callReader<MD_SPANTYPE, &MarkdownReader::enterSpan>,
      .leave_span = callReader<MD_SPANTYPE, &MarkdownReader::leaveSpan>,
      .text =
          [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* reader) {
            static_cast<MarkdownReader*>(reader)->addText(type, {text, size});
            return 0;
          },
  };
  // Any text is Markdown, so only a lack of memory makes this fail.
  if (md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, this) != 0) {
    throw std::bad_alloc();
  }
}

}  // namespace skills
