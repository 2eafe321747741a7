// With x = 2^k × m and c the multiple of 1/64 nearest to m, log x = k log 2 + log c + 2 atanh((m - c) / (m + c)).
#include "wide.h"

enum { STEPS = 64, FIRST = 48, LAST = 96 };

// log(i/64), from 0.75 to 1.5.
static const struct wide LOGARITHMS[LAST - FIRST + 1] = {
    {-0x1.269621134db92p-2, -0x1.e0efadd9db02bp-56}, {-0x1.1178e8227e47cp-2, 0x1.0e63a5f01c691p-57},
    {-0x1.f991c6cb3b379p-3, -0x1.f665066f980a2p-57}, {-0x1.d1037f2655e7bp-3, -0x1.60629242471a2p-57},
    {-0x1.a93ed3c8ad9e3p-3, -0x1.bcafa9de97203p-57}, {-0x1.823c16551a3c2p-3, 0x1.1232ce70be781p-57},
    {-0x1.5bf406b543db2p-3, 0x1.1f5b44c0df7e7p-61}, {-0x1.365fcb0159016p-3, -0x1.7d411a5b944adp-58},
    {-0x1.1178e8227e47cp-3, 0x1.0e63a5f01c691p-58}, {-0x1.da727638446a2p-4, -0x1.401fa71733019p-58},
    {-0x1.9335e5d594989p-4, 0x1.478a85704ccb7p-58}, {-0x1.4d3115d207eacp-4, -0x1.769f42c7842ccp-58},
    {-0x1.08598b59e3a07p-4, 0x1.dd7009902bf32p-58}, {-0x1.894aa149fb343p-5, -0x1.a8be97660a23dp-60},
    {-0x1.0415d89e74444p-5, -0x1.c05cf1d753622p-59}, {-0x1.0205658935847p-6, -0x1.27c8e8416e71fp-60},
    {0, 0}, {0x1.fc0a8b0fc03e4p-7, -0x1.83092c59642a1p-62},
    {0x1.f829b0e7833p-6, 0x1.33e3f04f1ef23p-60}, {0x1.77458f632dcfcp-5, 0x1.18d3ca87b9296p-59},
    {0x1.f0a30c01162a6p-5, 0x1.85f325c5bbacdp-59}, {0x1.341d7961bd1d1p-4, -0x1.b599f227becbbp-58},
    {0x1.6f0d28ae56b4cp-4, -0x1.906d99184b992p-58}, {0x1.a926d3a4ad563p-4, 0x1.942f48aa70ea9p-58},
    {0x1.e27076e2af2e6p-4, -0x1.61578001e0162p-60}, {0x1.0d77e7cd08e59p-3, 0x1.9a5dc5e9030acp-57},
    {0x1.29552f81ff523p-3, 0x1.301771c407dbfp-57}, {0x1.44d2b6ccb7d1ep-3, 0x1.9f4f6543e1f88p-57},
    {0x1.5ff3070a793d4p-3, -0x1.bc60efafc6f6ep-58}, {0x1.7ab890210d909p-3, 0x1.be36b2d6a0608p-59},
    {0x1.9525a9cf456b4p-3, 0x1.d904c1d4e2e26p-57}, {0x1.af3c94e80bff3p-3, -0x1.398cff3641985p-58},
    {0x1.c8ff7c79a9a22p-3, -0x1.4f689f8434012p-57}, {0x1.e27076e2af2e6p-3, -0x1.61578001e0162p-59},
    {0x1.fb9186d5e3e2bp-3, -0x1.caaae64f21acbp-57}, {0x1.0a324e27390e3p-2, 0x1.7dcfde8061c03p-56},
    {0x1.1675cababa60ep-2, 0x1.ce63eab883717p-61}, {0x1.22941fbcf7966p-2, -0x1.76f5eb09628afp-56},
    {0x1.2e8e2bae11d31p-2, -0x1.8f4cdb95ebdf9p-56}, {0x1.3a64c556945eap-2, -0x1.c68651945f97cp-57},
    {0x1.4618bc21c5ec2p-2, 0x1.f42decdeccf1dp-56}, {0x1.51aad872df82dp-2, 0x1.3927ac19f55e3p-59},
    {0x1.5d1bdbf5809cap-2, 0x1.4236383dc7fe1p-56}, {0x1.686c81e9b14afp-2, -0x1.ddea0f7f58e3dp-57},
    {0x1.739d7f6bbd007p-2, -0x1.8c76ceb014b04p-56}, {0x1.7eaf83b82afc3p-2, 0x1.92ce979ed295p-56},
    {0x1.89a3386c1425bp-2, -0x1.29639dfbbf0fbp-56}, {0x1.947941c2116fbp-2, -0x1.16cc8bae0bbe4p-56},
    {0x1.9f323ecbf984cp-2, -0x1.a92e513217f5cp-59},
};

struct wide __wide_log(struct wide x) {
    struct binary parts = decompose(x.high);
    bool halve = parts.mantissa >= 3UL << 51;
    int k = parts.exponent + 52 + halve;
    double m = (double)(int64_t)parts.mantissa * (halve ? 0x1p-53 : 0x1p-52), m_low = x.low / x.high * m;
    if (k == 0) m_low = x.low;

    double step = nearest(m * STEPS), c = step / STEPS;
    struct wide s = divide(exact_sum(m - c, m_low), add_double(exact_sum(m, c), m_low));
    double z = s.high * s.high;
    double tail = s.high * z * (1. / 3 + z * (1. / 5 + z * (1. / 7 + z * (1. / 9))));
    struct wide result = add(LOGARITHMS[(int)step - FIRST], scale(ordered_sum(s.high, s.low + z * s.low + tail), 2));
    return k == 0 ? result : add(multiply(widen(k), WIDE_LN2), result);
}

// The result for an argument that is not finite and positive.
static double special(double x) { return x == 0 ? range_error(-INFINITY) : x < 0 ? domain_error() : x; }
static inline bool is_ordinary(double x) { return x > 0 && x < INFINITY; }

static double in_base(double x, struct wide log_of_e) {
    return is_ordinary(x) ? multiply(__wide_log(widen(x)), log_of_e).high : special(x);
}

PUBLIC double log(double x) { return is_ordinary(x) ? __wide_log(widen(x)).high : special(x); }
PUBLIC double log2(double x) { return in_base(x, (struct wide){0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}); }
PUBLIC double log10(double x) { return in_base(x, (struct wide){0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}); }

PUBLIC double log1p(double x) {
    if (magnitude(x) < 0x1p-60) return x;
    return is_ordinary(1 + x) ? __wide_log(exact_sum(1, x)).high : special(1 + x);
}

PUBLIC float logf(float x) { return (float)log(x); }
PUBLIC float log2f(float x) { return (float)log2(x); }
PUBLIC float log10f(float x) { return (float)log10(x); }
PUBLIC float log1pf(float x) { return (float)log1p(x); }
