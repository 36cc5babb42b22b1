#include "support/http/credentials.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <vector>

#include "support/text/text.hpp"

namespace skills {
namespace {

using NameList = std::initializer_list<std::string_view>;

/// "accesstoken" for "access_token", "Access-Token" and "accessToken".
std::string plainParameterName(std::string_view member) {
  std::string name = lowerAscii(percentDecode(member.substr(0, member.find('='))));
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return name;
}

bool isAmong(std::string_view name, NameList names) {
  return std::ranges::find(names, name) != names.end();
}

bool isSignatureParameter(std::string_view member) {
  return isAmong(plainParameterName(member), {"sig", "signature"});
}

bool isCredentialParameter(std::string_view member, bool isSigned) {
  const std::string name = plainParameterName(member);
  const std::string value = lowerAscii(member.substr(member.find('=') + 1));
  const auto endsInOneOf = [](std::string_view text, NameList endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
  };
  if (isAmong(name, {"key", "code"})) {
    // These names are also those of a file in a store.
    return !endsInOneOf(value, {".zip", ".skill", ".tar", ".gz", ".tgz", ".md", ".json"});
  }
  // The terms of a signed link change with each signature, and so cannot say which file it is.
  const bool isTermOfSignature = name.starts_with("xamz") || name.starts_with("xgoog") ||
                                 (isSigned && isAmong(name, {"expires", "policy", "keypairid", "se", "st"}));
  return isTermOfSignature ||
         isAmong(name, {"sig", "jwt", "pat", "pass", "pw", "pwd", "sas", "hmac", "ticket", "session", "sid",
                        "sessionid", "bearer", "rlkey"}) ||
         endsInOneOf(name, {"token",         "secret",          "password",   "passwd",      "passphrase",
                            "passcode",      "signature",       "credential", "credentials", "auth",
                            "authorization", "apikey",          "appkey",     "accesskey",   "accesskeyid",
                            "accesscode",    "authkey",         "secretkey",  "privatekey",  "sessionkey",
                            "licensekey",    "subscriptionkey", "resourcekey"});
}

std::string maskedWhole(std::string_view /*value*/) {
  return std::string(credentialMask);
}

/// Masks `value` up to where a shell would begin to act on it.
std::string maskedInCommand(std::string_view value) {
  const std::size_t end = std::min({value.find_first_of(";&(){"), value.find("$("), value.find("${")});
  if (value.empty() || value.starts_with('$') || end == 0) {
    return std::string(value);
  }
  return std::string(credentialMask) + std::string(value.substr(std::min(end, value.size())));
}

std::string maskQuery(std::string_view url, std::string (*mask)(std::string_view)) {
  const std::size_t end = std::min(url.find('#'), url.size());
  const std::size_t mark = url.find('?');
  if (mark >= end) {
    return std::string(url);
  }
  const auto members = split(url.substr(mark + 1, end - mark - 1), '&');
  const bool isSigned = std::ranges::any_of(members, isSignatureParameter);
  std::vector<std::string> shown;
  for (const std::string_view member : members) {
    const std::size_t valueStart = member.find('=') + 1;
    if (valueStart > 0 && valueStart < member.size() && isCredentialParameter(member, isSigned)) {
      shown.push_back(std::string(member.substr(0, valueStart)) + mask(member.substr(valueStart)));
    } else {
      shown.emplace_back(member);
    }
  }
  return std::string(url.substr(0, mark + 1)) + join(shown, "&") + std::string(url.substr(end));
}

/// A token may stand as the user or as the password, so both go.
std::string maskLogin(std::string_view login, bool userIsPublic) {
  const std::size_t colon = login.find(':');
  const std::string_view user = login.substr(0, colon);
  const std::string shown = userIsPublic ? std::string(user) : maskedInCommand(user);
  return colon == std::string_view::npos ? shown : shown + ":" + maskedInCommand(login.substr(colon + 1));
}

/// What ends a URL in a line of text.
constexpr std::string_view urlEnds = " \t\r\n\"'`<>|\\";

/// Also in a URL that stands in the query of another.
std::string maskLogins(std::string_view line) {
  std::string shown;
  for (auto mark = line.find("://"); mark != std::string_view::npos; mark = line.find("://")) {
    const bool isSsh = line.substr(0, mark).ends_with("ssh");
    shown += line.substr(0, mark + 3);
    line.remove_prefix(mark + 3);
    const std::string_view head = line.substr(0, line.find_first_of("/?"));
    if (const auto at = head.substr(0, head.find_first_of(urlEnds)).rfind('@');
        at != std::string_view::npos) {
      shown += maskLogin(line.substr(0, at), isSsh);
      line.remove_prefix(at);
    }
  }
  return shown + std::string(line);
}

}  // namespace

std::string withoutCredentials(std::string_view line) {
  std::string shown;
  // An address may be typed without its scheme, so every query counts.
  for (auto mark = line.find('?'); mark != std::string_view::npos; mark = line.find('?')) {
    const std::string_view piece = line.substr(0, line.find_first_of(urlEnds, mark));
    shown += std::string(piece.substr(0, mark)) + maskQuery(piece.substr(mark), maskedInCommand);
    line.remove_prefix(piece.size());
  }
  return maskLogins(shown + std::string(line));
}

bool hasMaskedQuery(std::string_view url) {
  const std::string mask = "=" + std::string(credentialMask);
  return url.find(mask, url.find('?')) != std::string_view::npos;
}

std::string withMaskedQuery(std::string_view url) {
  return maskQuery(url, maskedWhole);
}

}  // namespace skills
