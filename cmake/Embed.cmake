# Script behind skills_embed(): writes INPUT's bytes to OUTPUT as the C++ function SYMBOL.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "#include <string_view>
namespace skills::embedded {
std::string_view ${SYMBOL}() {
  static const unsigned char bytes[] = {${bytes}0};
  return {reinterpret_cast<const char*>(bytes), sizeof bytes - 1};
}
}
")
