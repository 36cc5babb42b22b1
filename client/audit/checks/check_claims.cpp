#include <fmt/format.h>

#include <algorithm>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"
#include "client/audit/text/language.hpp"

namespace skills::audit {
namespace {

bool isUnit(std::string_view word) {
  if (isOneOf(word,
              {"mês", "mes", "meses", "vez", "vezes", "veces", "itens", "caracteres", "reais", "dólares",
               "requisições", "solicitações", "solicitudes", "peticiones", "utilizadores"})) {
    return true;
  }
  if (word.size() > 2 && word.ends_with('s')) {
    word.remove_suffix(1);
  }
  return isOneOf(word,
                 {"%",       "x",    "percent", "ms",    "s",    "sec",   "second",    "min",  "minute",
                  "hour",    "day",  "week",    "month", "year", "byte",  "kb",        "mb",   "gb",
                  "tb",      "kib",  "mib",     "gib",   "k",    "token", "character", "char", "line",
                  "request", "call", "file",    "user",  "item", "row",   "px",        "€",    "euro"}) ||
         isOneOf(word,
                 {"segundo", "minuto", "hora", "dia", "semana", "ano", "caractere", "linha", "requisição",
                  "chamada", "arquivo", "ficheiro", "usuário", "utilizador", "registro", "por cento"}) ||
         isOneOf(word, {"día", "año", "carácter", "línea", "solicitud", "petición", "llamada", "archivo",
                        "fichero", "usuario", "elemento", "fila", "por ciento"});
}

/// What kind of claim a word makes, given the word after it. Empty for none.
std::string_view claimKind(std::string_view word, std::string_view nextWord) {
  if (isOneOf(word, {"always", "never", "sempre", "nunca", "jamais", "siempre", "jamás"})) {
    return "an absolute word";
  }
  if (word.size() > 3 && word[0] == '/' && isWordLetter(word[1]) && word.find('/', 1) != word.npos) {
    return "an absolute path";
  }
  const std::string_view lead = word.substr(0, word.find_first_of("0123456789"));
  const std::string_view number = word.substr(lead.size());
  if (isOneOf(lead, {"$", "r$", "us$", "€"})) {
    return !number.empty() || (!nextWord.empty() && isDigit(nextWord[0])) ? "a figure" : "";
  }
  if (number.empty() || !isOneOf(lead, {"", "v"})) {
    const bool namesVersion = isOneOf(word, {"version", "versão", "versión"});
    return namesVersion && !nextWord.empty() && isDigit(nextWord[0]) ? "a version" : "";
  }
  const std::string_view suffix =
      number.substr(std::min(number.size(), number.find_first_not_of("0123456789.,-")));
  if (isUnit(suffix.empty() ? nextWord : suffix)) {
    return "a figure";
  }
  return suffix.empty() && (word[0] == 'v' || containsAny(number, {"."})) ? "a version" : "";
}

std::string_view firstClaimKind(std::string_view line) {
  const std::vector<std::string> words = proseWords(line);
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string next = index + 1 < words.size() ? words[index + 1] : "";
    if (next == "por" && index + 2 < words.size()) {
      next += " " + words[index + 2];
    }
    if (const auto kind = claimKind(words[index], next); !kind.empty()) {
      return kind;
    }
  }
  return {};
}

}  // namespace

void checkClaims(Subject& subject) {
  if (!isInKnownLanguage(subject.document.body)) {
    subject.report("D1", FindingLevel::Skip, 0,
                   "its prose does not read as English, Portuguese or Spanish, so only versions, paths and "
                   "figures such as 5% or 3 MB were looked for; read it for other claims");
  }
  std::size_t count = 0;
  std::pair<RelativePath, std::size_t> firstPlace;
  subject.forEachLine(isInstructions, [&](const RelativePath& file, const TextLine& line) {
    const std::string_view kind = line.kind == TextLine::Kind::Prose ? firstClaimKind(line.text) : "";
    if (kind.empty()) {
      return;
    }
    if (++count == 1) {
      firstPlace = {file, line.number};
    }
    if (subject.options.listClaims) {
      subject.report("D1", FindingLevel::Info, file, line.number,
                     fmt::format("{} can go stale: {}", kind, shorten(trim(line.text), 200)));
    }
  });
  if (count > 0 && !subject.options.listClaims) {
    subject.report("D1", FindingLevel::Info, firstPlace.first, firstPlace.second,
                   fmt::format("{} could go stale; --claims lists them", countOf(count, "claim")));
  }
}

}  // namespace skills::audit
