#include <fmt/format.h>

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "mock-registry/server.hpp"
#include "support/digest.hpp"
#include "support/http/http.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using mock::Fault;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Not;
using ::testing::SizeIs;

std::string messageOf(const HttpResponse& response) {
  return response.failure ? fmt::format("{}; {}", response.failure->what(), response.failure->hint()) : "";
}

class Http : public SandboxTest {
 protected:
  HttpResponse get(const HttpRequest& request) { return HttpClient(environment, reporter).get(request); }
  /// Streams the file into `received`.
  HttpResponse download(const mock::Server& from, std::uint64_t resumeFrom = 0) {
    received = content.substr(0, resumeFrom);
    return get({.url = from.url() + "/file",
                .onData = [&](std::string_view chunk) { received += chunk; },
                .resumeFrom = resumeFrom});
  }

  const std::string content = randomHex(100'000);
  const Path served = folderWith("served", {{"file", content}, {"empty", ""}});
  mock::Server server{served};
  const std::string url = server.url() + "/file";
  Reporter reporter;
  std::string received;
};

TEST_F(Http, FetchesFilesAndReportsMissingOnes) {
  EXPECT_EQ(get({.url = url}).body, content);
  EXPECT_TRUE(get({.url = server.url() + "/empty"}).ok());
  const auto missing = get({.url = server.url() + "/missing"});
  EXPECT_TRUE(missing.notFound());
  EXPECT_THAT(messageOf(missing), HasSubstr("/missing: the server answered HTTP 404"));
  EXPECT_THROW(missing.require(), Error);
  EXPECT_THAT(server.requests(), SizeIs(3));
}

TEST_F(Http, TrustsOnlyTheCertificatesThatItIsGiven) {
  SKIP_UNDER_WINE("Wine trusts every certificate, or none if it is given a file");
  const mock::Server secure(served, {.tls = true});
  const mock::Server other(served, {.tls = true});
  EXPECT_THAT(messageOf(get({.url = secure.url() + "/file"})),
              AllOf(HasSubstr("certificate"), HasSubstr("SSL_CERT_FILE")));
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    environment.variables[variable] = secure.certificateFile();
    EXPECT_EQ(get({.url = secure.url() + "/file"}).body, content);
    EXPECT_FALSE(get({.url = other.url() + "/file"}).ok());
    environment.variables.erase(variable);
  }
}

TEST_F(Http, AFolderOfCertificatesStopsNoConnection) {
  const mock::Server secure(served, {.tls = true});
  environment.variables["SSL_CERT_FILE"] = isUnderWine() ? "" : secure.certificateFile();
  environment.variables["SSL_CERT_DIR"] = served;
  EXPECT_EQ(get({.url = secure.url() + "/file"}).body, content);
}

TEST_F(Http, RefusesOtherSchemesAndUnsafeRedirects) {
  const std::string localFile = "file://" + (served / "file").string();
  EXPECT_THAT(messageOf(get({.url = localFile})), HasSubstr("not a valid http or https URL"));
  server.setReply("/local", {.status = 302, .headers = {{"Location", localFile}}});
  EXPECT_THAT(messageOf(get({.url = server.url() + "/local"})), HasSubstr("not an http or https URL"));
  server.setReply("/loop", {.status = 307, .headers = {{"Location", "loop"}}});
  EXPECT_THAT(messageOf(get({.url = server.url() + "/loop"})), HasSubstr("more than 10 times"));

  mock::Server secure(served, {.tls = true});
  secure.addFault({.kind = Fault::Kind::Redirect, .location = server.url()});
  environment.variables["SSL_CERT_FILE"] = isUnderWine() ? "" : secure.certificateFile();
  EXPECT_THAT(messageOf(get({.url = secure.url() + "/file"})), HasSubstr("from https to plain http"));
}

TEST_F(Http, SecretsFollowARedirectOnlyWithinTheirOrigin) {
  mock::Server front(served);
  front.setReply("/start", {.status = 301, .headers = {{"Location", "/file"}}});
  front.addFault({.kind = Fault::Kind::Redirect, .pathContains = "/file", .location = server.url()});
  writeFiles(home, {{".netrc", "default login me password secret\n"}});
  const std::string start = front.url() + "/start";
  const std::vector<std::pair<HttpRequest, std::string>> cases{
      {{.url = start, .bearerToken = "secret"}, "Bearer secret"},
      {{.url = start, .credentials = "you:s%40cret"}, "Basic eW91OnNAY3JldA=="},
      {{.url = "http://you:s%40cret@" + start.substr(7)}, "Basic eW91OnNAY3JldA=="},
      {{.url = start}, "Basic bWU6c2VjcmV0"},
  };
  for (auto [request, authorization] : cases) {
    request.headers["Private-Token"] = "secret";
    const auto response = get(request);
    EXPECT_EQ(response.body, content);
    EXPECT_EQ(response.url, url);
    EXPECT_EQ(front.takeRequests().at(1).headers["authorization"], authorization);
    EXPECT_THAT(server.takeRequests().at(0).headers,
                AllOf(Not(Contains(Key("authorization"))), Not(Contains(Key("private-token")))));
  }
}

TEST_F(Http, ARefusedTokenIsExplainedAndNotRetried) {
  const mock::Server locked(served, {.token = "right"});
  EXPECT_TRUE(get({.url = locked.url() + "/file", .bearerToken = "right"}).ok());
  const auto refused = get({.url = locked.url() + "/file?key=secret", .bearerToken = "secret"});
  EXPECT_EQ(refused.status, 401);
  EXPECT_THAT(messageOf(refused), AllOf(HasSubstr("--token-env"), Not(HasSubstr("secret"))));
  EXPECT_THAT(locked.requests(), SizeIs(2));
}

TEST_F(Http, AMalformedNetrcIsNeverQuoted) {
  writeFiles(home, {{".netrc", "machine 127.0.0.1 login me password \"secret\n"}});
  // Older releases of libcurl take the quote as part of the password.
  EXPECT_THAT(messageOf(get({.url = url})),
              ::testing::AnyOf("", AllOf(HasSubstr("correct ~/.netrc"), Not(HasSubstr("secret")))));
}

TEST_F(Http, ALineBreakCannotStartAnotherHeader) {
  for (const HttpRequest& request :
       std::vector<HttpRequest>{{.url = url, .bearerToken = "secret\r\nX-Extra: 1"},
                                {.url = url, .headers = {{"A: secret\nB", "1"}}},
                                {.url = url + "?secret\r\nX-Extra: 1"}}) {
    EXPECT_FALSE(get(request).ok());
  }
  EXPECT_THAT(messageOf(get({.url = url, .bearerToken = "secret\n1"})), Not(HasSubstr("secret")));
  EXPECT_THAT(server.requests(), SizeIs(0));
}

TEST_F(Http, ProxyVariablesWorkAsForCurl) {
  mock::Server proxy(served);
  std::erase_if(environment.variables, [](const auto& variable) {
    return variable.first.ends_with("_proxy") || variable.first.ends_with("_PROXY");
  });
  if (platform.name != "windows") {  // There, the two spellings are one variable.
    environment.variables["HTTP_PROXY"] = proxy.url();
    EXPECT_TRUE(get({.url = url}).ok());
  }
  environment.variables["http_proxy"] = proxy.url();
  get({.url = url});
  EXPECT_EQ(proxy.takeRequests().at(0).target, url);
  environment.variables["NO_PROXY"] = "127.0.0.1";
  EXPECT_TRUE(get({.url = url}).ok());

  environment.variables.erase("NO_PROXY");
  for (const std::string& broken : {std::string("http://me:secret@127.0.0.1:port"),
                                    "http://me:secret@" + mock::unreachableUrl().substr(7)}) {
    environment.variables["http_proxy"] = broken;
    EXPECT_THAT(messageOf(get({.url = url})), AllOf(HasSubstr("proxy variables"), Not(HasSubstr("secret"))));
  }
}

TEST_F(Http, AnUnreachableHostIsTriedOnce) {
  const auto response = get({.url = mock::unreachableUrl()});
  EXPECT_EQ(response.status, 0);
  EXPECT_THAT(messageOf(response), AllOf(HasSubstr("check the address"), Not(HasSubstr("tried"))));
}

TEST_F(Http, RetriesAreBounded) {
  server.addFault({.kind = Fault::Kind::Fail, .times = 2});
  EXPECT_EQ(get({.url = url}).body, content);
  server.addFault({.kind = Fault::Kind::Fail});
  const auto response = get({.url = url});
  EXPECT_EQ(response.status, 503);
  EXPECT_THAT(messageOf(response), HasSubstr("HTTP 503 (tried 3 times)"));
  EXPECT_THAT(server.requests(), SizeIs(6));
}

TEST_F(Http, HonoursRetryAfter) {
  server.addFault({.kind = Fault::Kind::Fail, .times = 1, .status = 429, .headers = {{"Retry-After", "1"}}});
  const auto start = std::chrono::steady_clock::now();
  EXPECT_TRUE(get({.url = url}).ok());
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));

  for (const char* longPause : {"7200", "Fri, 31 Dec 2100 23:59:59 GMT"}) {
    server.takeRequests();
    server.addFault({.kind = Fault::Kind::Fail, .times = 1, .headers = {{"Retry-After", longPause}}});
    EXPECT_THAT(messageOf(get({.url = url})), HasSubstr("it asks for a pause"));
    EXPECT_THAT(server.requests(), SizeIs(1));
  }
}

TEST_F(Http, ABrokenDownloadResumes) {
  server.addFault({.kind = Fault::Kind::CutShort, .times = 2});
  EXPECT_TRUE(download(server).ok());
  EXPECT_EQ(received, content);
  const auto last = server.requests().at(2);
  EXPECT_EQ(last.headers.at("range"), "bytes=150000-");
  EXPECT_EQ(last.bodyBytes, 50'000);
}

TEST_F(Http, ResumingGivesEachByteOnceWhateverTheServerDoes) {
  mock::Server withoutRanges(served, {.ranges = false});
  withoutRanges.addFault({.kind = Fault::Kind::CutShort, .times = 1});
  for (const mock::Server* from : {&server, &withoutRanges}) {
    for (const std::size_t held : {std::size_t{7}, content.size()}) {
      EXPECT_EQ(messageOf(download(*from, held)), "");
      EXPECT_EQ(received, content);
    }
  }
  server.setReply("/file", {.status = 206, .body = "late", .headers = {{"Content-Range", "bytes 50-53/54"}}});
  EXPECT_THAT(messageOf(download(server, 7)), HasSubstr("another part of the file"));
}

TEST_F(Http, TwoVersionsOfAFileAreNeverSpliced) {
  server.addFault({.kind = Fault::Kind::CutShort, .times = 1});
  const auto replaceServedFile = [&](std::string_view) { replaceFile(served / "file", content + "more"); };
  EXPECT_THAT(messageOf(get({.url = url, .onData = replaceServedFile})),
              HasSubstr("changed during the download"));
}

TEST_F(Http, ABodyThatIsCutShortIsNeverReturned) {
  server.addFault({.kind = Fault::Kind::CutShort, .times = 4});
  const auto failed = get({.url = url});
  EXPECT_FALSE(failed.ok());
  EXPECT_EQ(failed.body, "");
  EXPECT_EQ(get({.url = url}).body, content);
}

TEST_F(Http, LongAndEndlessRepliesAreCutOff) {
  EXPECT_TRUE(get({.url = url, .maxBytes = content.size()}).ok());
  EXPECT_THAT(messageOf(get({.url = url, .maxBytes = content.size() - 1})),
              HasSubstr("longer than the limit"));
  server.setReply("/broken", {.status = 400, .body = "x"});
  server.addFault({.kind = Fault::Kind::Endless});
  EXPECT_EQ(get({.url = url}).failure.value().code(), ExitCode::Unverified);
  EXPECT_EQ(get({.url = server.url() + "/broken"}).status, 400);
}

TEST_F(Http, StalledAndCrawlingRepliesAreCutOff) {
  environment.variables["SKILLS_HTTP_TIMEOUT"] = "1";
  server.addFault({.kind = Fault::Kind::Stall, .times = 1});
  EXPECT_EQ(messageOf(download(server)), "");
  EXPECT_EQ(received, content);

  server.takeRequests();
  server.addFault({.kind = Fault::Kind::Crawl});
  for (const auto& response :
       HttpClient(environment, reporter).getAll(std::vector<HttpRequest>(200, {.url = url}))) {
    EXPECT_THAT(messageOf(response), HasSubstr("stalled or crawled"));
  }
  EXPECT_LE(server.requests().size(), 32);

  environment.variables.erase("SKILLS_HTTP_TIMEOUT");
  EXPECT_THAT(messageOf(get({.url = url, .timeout = std::chrono::seconds(1)})),
              HasSubstr("timed out after 1 second"));
}

TEST_F(Http, AnErrorOfTheReceiverEndsOnlyItsRequest) {
  const auto full = [](std::string_view) { throw Error(ExitCode::Failed, "the disk is full"); };
  const auto responses =
      HttpClient(environment, reporter).getAll({{.url = url, .onData = full}, {.url = url}});
  EXPECT_THAT(messageOf(responses[0]), HasSubstr("the disk is full"));
  EXPECT_EQ(responses[1].body, content);
}

TEST_F(Http, RunsSideBySideOnReusedConnectionsAndReportsProgress) {
  struct Progress : Reporter {
    void progress(std::string_view, std::uint64_t done, std::uint64_t total) override {
      reports.emplace_back(done, total);
    }
    std::vector<std::pair<std::uint64_t, std::uint64_t>> reports;
  } progress;
  std::vector<HttpRequest> requests;
  for (int number = 100; number < 300; ++number) {
    server.setReply(fmt::format("/{}", number), {.body = std::to_string(number)});
    requests.push_back({.url = fmt::format("{}/{}", server.url(), number), .expectedBytes = 3});
  }
  server.setLatency(std::chrono::milliseconds(20));
  const auto responses = HttpClient(environment, progress).getAll(requests, "Downloading");
  std::set<int> connections;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    EXPECT_EQ(responses[index].body, std::to_string(100 + index));
  }
  for (const auto& request : server.requests()) {
    connections.insert(request.clientPort);
  }
  EXPECT_THAT(connections.size(), AllOf(::testing::Ge(16), ::testing::Le(64)));
  EXPECT_THAT(progress.reports.front(), ::testing::Pair(::testing::Lt(600), 600));
  EXPECT_THAT(progress.reports.back(), ::testing::Pair(600, 600));
}

TEST_F(Http, TheMockServerCorruptsOneByteAndServesNothingOutsideItsFolder) {
  writeFiles(root, {{"outside", "private"}});
  EXPECT_TRUE(get({.url = server.url() + "/%2e%2e/outside"}).notFound());
  server.addFault({.kind = Fault::Kind::Corrupt});
  std::string expected = content;
  expected[content.size() / 2] ^= 1;
  EXPECT_EQ(get({.url = url}).body, expected);
}

}  // namespace
}  // namespace skills::test
