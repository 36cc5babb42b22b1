#include "client/sources/web/public_directory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "support/http/http.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string formEncoded(std::string_view text) {
  return replaceAll(percentEncode(text), "%20", "+");
}

DirectoryHit readHit(const JsonReader& entry, const std::string& base) {
  const std::string id = printableLine(entry.stringOr("id"));
  const std::string name = printableLine(entry.at("name").string());
  const std::string source = printableLine(entry.stringOr("source"));
  return {.name = name,
          .source = fmt::format("{}@{}", source.empty() ? id : source, name),
          .page = fmt::format("{}/{}", displayUrl(base), id),
          .installs = static_cast<std::uint64_t>(std::max<std::int64_t>(entry.integerOr("installs", 0), 0))};
}

}  // namespace

std::string publicDirectoryUrl(const Environment& environment) {
  std::string url = environment.get("SKILLS_API_URL").value_or("https://skills.sh");
  url.erase(url.find_last_not_of('/') + 1);
  return url;
}

std::vector<DirectoryHit> searchPublicDirectory(const ListingQuery& query, const std::string& owner,
                                                const Environment& environment, Reporter& reporter) {
  const std::string base = publicDirectoryUrl(environment);
  std::string url = fmt::format("{}/api/search?q={}&limit={}", base, formEncoded(query.words), query.limit);
  if (!owner.empty()) {
    url += "&owner=" + formEncoded(lowerAscii(owner));
  }
  const HttpResponse response =
      HttpClient(environment, reporter).get({.url = url, .attempts = 1, .timeout = std::chrono::seconds(10)});
  response.require();

  const JsonOrigin origin{"the reply of " + displayUrl(base), ExitCode::Failed, "try again later"};
  const Json document = parseJson(response.body, origin);
  std::vector<DirectoryHit> hits;
  const JsonReader list = JsonReader(document, origin).at("skills");
  for (const JsonReader& entry : list.elements()) {
    try {
      hits.push_back(readHit(entry, base));
    } catch (const Error& error) {
      reporter.warn(error.what());
    }
  }
  if (hits.empty() && !list.value().empty()) {
    list.fail("has no entry that can be read");
  }
  std::ranges::stable_sort(hits, std::greater(), &DirectoryHit::installs);
  hits.resize(std::min(hits.size(), query.limit));
  return hits;
}

}  // namespace skills
