#include <algorithm>
#include <optional>

#include "client/audit/access/mentions.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

bool isHostLetter(char letter) {
  return isWordLetter(letter) || letter == '.' || letter == '-';
}

/// The host that `address` starts with. Empty for this machine, and for a host with a blank to fill in.
std::optional<std::string> hostAtStartOf(std::string_view address, bool mayBeSample = true) {
  const std::string_view authority = address.substr(0, address.find_first_of("/ \"'`)?#"));
  address.remove_prefix(authority.rfind('@') + 1);
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(address, isHostLetter) - address.begin());
  std::string host = lowerAscii(address.substr(0, length));
  const bool goesOn = startsWithAny(address.substr(length), {"{", "$", "%", "*"});
  while (host.ends_with('.')) {
    host.pop_back();
  }
  const bool isSample = host.find('.') == std::string::npos ||
                        startsWithAny(host, {"my-", "myapp.", "mysite."}) ||
                        containsAny(host, {"your", "_", "xxx", ".."});
  if (goesOn || host.empty() || !isWordLetter(host.front()) || (mayBeSample && isSample) ||
      startsWithAny(host, {"127.", "0.0.0.0"}) || host == "localhost" || host.ends_with(".localhost")) {
    return std::nullopt;
  }
  return host;
}

/// In prose, the command must stand in the same span of code as the address.
bool isFetchCommand(std::string_view lower, bool isProse) {
  return containsWord(lower.substr(isProse ? lower.rfind('`') + 1 : 0),
                      {"curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "git clone",
                       "pip install", "npx", "kubectl apply", "repo add"});
}

bool isFetchCall(std::string_view lower) {
  return containsAny(lower, {"fetch(", "urlopen(", "urlretrieve(", "request(", "requests.", "httpx.", "axios",
                             ".get(", ".post(", "websocket(", "downloadstring("});
}

/// As in `API_URL = "` and `base_url="`, or a default for one.
bool isKeptAsAddress(std::string_view lower) {
  const std::size_t sign = lower.find_first_of("=:");
  return sign != lower.npos && endsWithAny(lower, {"\"", "'", "`", "=", ":-"}) &&
         containsAny(lower.substr(0, sign), {"url", "endpoint", "api", "base", "host", "server"}) &&
         !containsAny(lower, {"doc", "help", "issue", "schema", "homepage", "print", "echo", "console."});
}

/// Only the sentence that holds the address counts. A label such as "Download:" offers a link to people.
bool tellsToFetch(std::string_view lead) {
  lead.remove_prefix(lead.rfind(". ") + 1);
  lead = lead.substr(0, lead.find_last_not_of(" `<\"'") + 1);
  const std::string lower = lowerAscii(lead);
  if (containsWord(lower, {"see", "more", "visit", "never", "not", "don't"})) {
    return false;
  }
  const Words verbs{"download", "upload", "send", "post", "load", "clone", "pull"};
  const bool leadsThere = endsWithAny(lower, {" from", " to", " at", " in", " from:", " to:"});
  return containsWord(lower, {"fetch", "webfetch", "web_fetch", "retrieve"}) ||
         endsWithAny(lead, {"GET", "POST", "PUT"}) ||
         (containsWord(lower, verbs) && (leadsThere || endsWithAny(lower, verbs)));
}

}  // namespace

std::string leadOf(Mention url) {
  std::string lead(url.before());
  const bool standsAlone = !url.isInScript && std::ranges::none_of(lead, isWordLetter);
  constexpr int mostLines = 8;
  for (int count = 0; count < mostLines && url.offset > url.before().size(); ++count) {
    url.offset -= url.before().size() + 1;
    const std::string_view previous = trim(url.before());
    const bool hasWords = std::ranges::any_of(lead, isWordLetter);
    if (standsAlone && !hasWords && (previous.empty() || previous.starts_with("```"))) {
      continue;
    }
    if (!endsWithAny(previous, {"\\", "(", "="}) &&
        !(standsAlone && !hasWords && endsWithAny(previous, {":", ":**"}))) {
      break;
    }
    lead.insert(0, std::string(previous) + " ");
  }
  return lead;
}

std::optional<Mention> startOfWebUrl(const Mention& mention) {
  const std::string_view before = mention.before();
  const auto length = static_cast<std::size_t>(
      std::find_if_not(before.rbegin(), before.rend(), isWordLetter) - before.rbegin());
  if (!isOneOf(lowerAscii(before.substr(before.size() - length)), {"http", "https", "ws", "wss", "ftp"})) {
    return std::nullopt;
  }
  Mention url = mention;
  url.offset -= length;
  return url;
}

void readUrlHost(const Mention& mention, std::set<std::string>& hosts) {
  const auto url = startOfWebUrl(mention);
  const bool isCertain = mention.isInDefinition || (!mention.isInScript && instructionsUrlAt(mention));
  const auto host = hostAtStartOf(mention.after().substr(3), !isCertain);
  if (!host || !url) {
    return;
  }
  if (isCertain) {
    hosts.insert(*host);
    return;
  }
  const std::string lead = leadOf(*url);
  const std::string lower = lowerAscii(lead);
  // An address inside a request's body or query is data, and one in an XML namespace is a name.
  const bool isData = endsWithAny(lower, {"\": \"", "\":\"", "\\\""}) ||
                      containsAny(lower, {"xmlns", "namespace"}) ||
                      containsAny(*host, {"schemas.", "w3.org", "purl.org"});
  const bool isSample = !mention.isInScript && host->find("example") != std::string::npos;
  const bool startsItsLine = std::ranges::none_of(url->before(), isWordLetter);
  const bool mayBeTold = mention.isProse || startsItsLine || containsWord(lead, {"GET", "POST", "PUT"});
  const bool isFetched = isFetchCommand(lower, mention.isProse) || (isFetchCall(lower) && !isSample) ||
                         (mention.isInScript ? isKeptAsAddress(lower) : mayBeTold && tellsToFetch(lead));
  if (isFetched && !isData) {
    hosts.insert(*host);
  }
}

void readBareHost(const Mention& mention, std::set<std::string>& hosts) {
  const std::string_view command = mention.after();
  for (const std::string_view word : split(command.substr(0, command.find_first_of("|;&`")), ' ')) {
    const auto host = hostAtStartOf(word);
    if (host && lowerAscii(word).starts_with(*host + "/") && isWordLetter(host->back())) {
      hosts.insert(*host);
    }
  }
}

}  // namespace skills::audit
