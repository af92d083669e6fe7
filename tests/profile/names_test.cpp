#include "profile/symbols/names.hpp"

#include <gtest/gtest.h>

#include "profile/symbols/symbols.hpp"

namespace counters::profile {
namespace {

std::string family_of(const std::string& symbol) { return name_of(symbol).family; }

TEST(Names, OverloadsStayApartAndInstantiationsDoNot) {
  EXPECT_EQ(family_of("_Z1fi"), "f(int)");
  EXPECT_EQ(family_of("_Z1fRKSt6vectorIiSaIiEE"),
            "f(std::vector<int, std::allocator<int> > const&)");
  EXPECT_EQ(name_of("_Z3sumIiET_PKS0_").full, "sum<int>(int const*)");
  EXPECT_EQ(family_of("_Z3sumIiET_PKS0_"), "sum");
  EXPECT_EQ(family_of("_ZNSt6vectorIiSaIiEE9push_backERKi"), "std::vector::push_back");
  EXPECT_EQ(family_of("_ZN12_GLOBAL__N_11fIiEEvT_"), "(anonymous namespace)::f");
}

TEST(Names, AnOperatorsBracketsAreNoArguments) {
  EXPECT_EQ(family_of("_ZNK1AltERKS_"), "A::operator<(A const&) const");
  EXPECT_EQ(family_of("_ZltIiEbRK1BIT_ES4_"), "operator<");
  EXPECT_EQ(family_of("_ZlsIiEvRK1BIT_Ei"), "operator<<");
  EXPECT_EQ(family_of("_ZgtIiEbRK1BIT_ES4_"), "operator>");
  EXPECT_EQ(family_of("_ZN1BIiEptEv"), "B::operator->");
  EXPECT_EQ(family_of("_ZN1BIiEclEv"), "B::operator()");
  EXPECT_EQ(family_of("_ZN1BIiEixEi"), "B::operator[]");
}

TEST(Names, ALambdaBelongsToTheFamilyOfItsTemplate) {
  EXPECT_EQ(family_of("_ZZ1fIiEvT_ENKUliE_clEi"), "f::{lambda#1}::operator()");
  EXPECT_EQ(family_of("_ZZ1fIdEvT_ENKUldE_clEd"), "f::{lambda#1}::operator()");
  EXPECT_EQ(family_of("_ZZ4mainENKUliE_clEi"), "main::{lambda(int)#1}::operator()(int) const");
}

TEST(Names, RustKeepsItsTraitsAndGoLosesItsShapes) {
  const Name legacy =
      name_of("_ZN48_$LT$a..Iter$LT$T$GT$$u20$as$u20$b..Iterator$GT$4next17h8e46af6ec50d78dfE");
  EXPECT_EQ(legacy.family, "<a::Iter as b::Iterator>::next");
  EXPECT_EQ(legacy.hash, "8e46af6ec50d78df");
  EXPECT_EQ(name_of("_RINvC1a1fFEhEB2_").full, "a::f::<fn() -> u8>");
  EXPECT_EQ(family_of("_RINvC1a1fFEhEB2_"), "a::f");
  EXPECT_EQ(family_of("main.(*List[go.shape.[]int]).Push"), "main.(*List).Push");
  EXPECT_EQ(family_of("type:.eq.[2]string"), "type:.eq.[2]string");
}

TEST(Names, PartsAndCopiesHaveTheirFunctionsSymbol) {
  for (const char* symbol : {"f.cold", "f.part.0", "f.constprop.0.isra.0", "f.llvm.123", "f@@V2"})
    EXPECT_EQ(original_symbol(symbol), "f");
  EXPECT_EQ(original_symbol("_Z1fi.part.0.cold"), "_Z1fi");
  EXPECT_EQ(original_symbol("_ZN4a..b17h8e46af6ec50d78dfE.llvm.9"), "_ZN4a..b17h8e46af6ec50d78dfE");
  EXPECT_EQ(original_symbol("sort.partition"), "sort.partition");
}

TEST(Symbols, AliasesAreMergedUnlessTheyAreSpellings) {
  const std::vector<Function> functions = functions_of({{"__GI___libc_free", {0, 8}, "malloc.c"},
                                                        {"free", {0, 8}},
                                                        {"twin", {8, 16}},
                                                        {"one", {8, 16}}});
  ASSERT_EQ(functions.size(), 2);
  ASSERT_EQ(functions[0].names.size(), 1);
  EXPECT_EQ(functions[0].names[0].full, "free");
  ASSERT_EQ(functions[1].names.size(), 2);
  EXPECT_EQ(functions[1].names[1].full, "twin");
}

TEST(Symbols, APartJoinsTheFunctionOfItsOwnFile) {
  const std::vector<Function> functions = functions_of({{"f", {0, 1}, "a.c", true},
                                                        {"f", {1, 3}, "b.c", true},
                                                        {"f", {10, 20}, "b.c"},
                                                        {"f", {20, 50}}});
  ASSERT_EQ(functions.size(), 2);
  EXPECT_EQ(functions[0].bytes(), 31);
  EXPECT_EQ(functions[1].bytes(), 12);
  EXPECT_TRUE(functions[1].has_namesake);
}

}  // namespace
}  // namespace counters::profile
