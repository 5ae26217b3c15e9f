#include <stdio.h>

#include <string>
#include <vector>

#include "bytetable.h"
#include "fold_case.h"
#include "tinytok.h"

namespace {

// A piece that starts with ## continues a word.
const char *const kPieces[] = {"[UNK]", ",",     ".",    "!",      "a",     "and",    "build", "fast", "hello",
                               "never", "stale", "the",  "token",  "world", "##ation", "##er",  "##ing", "##iz",
                               "##ize", "##s"};
constexpr int kUnknown = 0;
constexpr int kPieceCount = sizeof kPieces / sizeof *kPieces;

// Returns whether the GPU did the work.
bool FoldCase(std::string &text) {
#ifdef TINYTOK_CUDA
  if (FoldCaseOnGpu(text.data(), text.size())) return true;
#endif
  for (char &c : text) c = bytetable_lower(c);
  return false;
}

int FindPiece(const std::string &piece) {
  for (int id = 1; id < kPieceCount; id++) {
    if (piece == kPieces[id]) return id;
  }
  return kUnknown;
}

// Takes the longest piece again and again. A word that cannot be finished is one unknown token.
std::vector<int> EncodeWord(const std::string &word) {
  std::vector<int> ids;
  for (size_t start = 0; start < word.size();) {
    size_t length = word.size() - start;
    int id = kUnknown;
    while (length > 0 && (id = FindPiece((start ? "##" : "") + word.substr(start, length))) == kUnknown) length--;
    if (id == kUnknown) return {kUnknown};
    ids.push_back(id);
    start += length;
  }
  return ids;
}

std::vector<int> Encode(std::string text) {
  FoldCase(text);
  std::vector<int> ids;
  for (size_t start = 0, end; start < text.size(); start = end) {
    end = start + 1;
    if (bytetable_classify(text[start]) == BYTETABLE_SPACE) continue;
    while (end < text.size() && bytetable_classify(text[start]) == BYTETABLE_WORD &&
           bytetable_classify(text[end]) == BYTETABLE_WORD) {
      end++;
    }
    for (int id : EncodeWord(text.substr(start, end - start))) ids.push_back(id);
  }
  return ids;
}

}  // namespace

size_t tinytok_encode(const char *text, int *ids, size_t capacity) {
  std::vector<int> all = Encode(text);
  for (size_t i = 0; i < all.size() && i < capacity; i++) ids[i] = all[i];
  return all.size();
}

const char *tinytok_piece(int id) { return id >= 0 && id < kPieceCount ? kPieces[id] : nullptr; }

void tinytok_pieces(const char *text, char *joined, size_t size) {
  std::string all;
  for (int id : Encode(text)) all.append(all.empty() ? "" : " ").append(kPieces[id]);
  snprintf(joined, size, "%s", all.c_str());
}

const char *tinytok_device(void) {
  std::string sample = "A";
  return FoldCase(sample) ? "gpu" : "cpu";
}
