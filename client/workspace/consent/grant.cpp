#include "client/workspace/consent/grant.hpp"

#include <fmt/format.h>

#include "client/parts/lock_values.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t grantFormat = 1;
constexpr std::size_t hexDigits = 64;

}  // namespace

std::string formatGrant(const Grant& grant) {
  const PluginOrigin& origin = grant.origin;
  Json head = {{"formatVersion", grantFormat},
               {"plugin", origin.id},
               {"location", origin.location},
               {"signed", origin.trust == Trust::Signed},
               {"fingerprint", origin.fingerprint},
               {"name", origin.name},
               {"version", origin.pin.version},
               {"digest", origin.pin.digest},
               {"resolved", origin.pin.resolved},
               {"patched", origin.isPatched},
               {"synced", grant.isSynced},
               {"data", grant.dataName},
               {"places", grant.places}};
  for (const auto& [name, command] : grant.commands) {
    head["commands"][name] = {
        {"content", command.content.text()}, {"hook", command.isHook}, {"launch", command.launch}};
  }
  std::string text = compactJson(head) + "\n";
  for (const auto& [path, file] : grant.files) {
    text += fmt::format("{}{}{}\n", file.digest ? file.digest->hex() : std::string(hexDigits, '-'),
                        file.isOptional ? '?' : ' ', path);
  }
  return text;
}

std::string commandAgreeingTo(const Grant& grant, const std::string& name) {
  const std::string flag =
      grant.commands.at(name).isHook ? "--hooks" : "--mcp " + name.substr(name.find('/') + 1);
  return grant.isSynced ? "sync " + flag : fmt::format("update {} {}", shellQuote(grant.origin.id), flag);
}

Grant parseGrant(std::string_view text, const Path& file) {
  const JsonOrigin name{.name = file.string(), .hint = "delete that file, and agree again"};
  const std::vector<std::string_view> lines = split(text, '\n');
  const Json document = parseJson(lines.front(), name);
  const JsonReader head(document, name);
  head.requireFormatVersion(grantFormat);
  Grant grant{.origin = {.id = head.stringOr("plugin"),
                         .location = head.stringOr("location"),
                         .trust = head.booleanOr("signed", false) ? Trust::Signed : Trust::Local,
                         .fingerprint = head.stringOr("fingerprint"),
                         .name = head.stringOr("name"),
                         .pin = {.version = head.stringOr("version"),
                                 .digest = head.stringOr("digest"),
                                 .resolved = head.stringOr("resolved")},
                         .isPatched = head.booleanOr("patched", false)},
              .isSynced = head.booleanOr("synced", false),
              .dataName = head.stringOr("data"),
              .places = head.stringsAt("places")};
  for (const auto& [key, command] : head.membersAt("commands")) {
    grant.commands[key] = {readDigest(command.at("content")), command.booleanOr("hook", true),
                           command.stringOr("launch")};
  }
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (line.size() > hexDigits) {
      grant.files.emplace_hint(
          grant.files.end(), line.substr(hexDigits + 1),
          Grant::GrantedFile{line.front() == '-'
                                 ? std::nullopt
                                 : std::optional(Digest::parse(line.substr(0, hexDigits)).value_or(Digest())),
                             line[hexDigits] == '?'});
    }
  }
  return grant;
}

}  // namespace skills
