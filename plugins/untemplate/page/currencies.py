"""How pages write currencies."""

from __future__ import annotations

import unicodedata

# Codes that are also English words or common abbreviations (ALL, TOP, CUP, PEN, MAD) are left out.
CODES = (
    "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK DZD EGP EUR GBP GHS HKD HUF IDR ILS INR ISK JOD JPY KES "
    "KRW KWD KZT LKR MXN MYR NGN NOK NPR NZD OMR PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX "
    "USD UYU VND XAF XOF ZAR"
)
SIGNS = {
    sign: code
    for code, signs in {
        "EUR": "€ euro euros Euro Euros eur", "GBP": "£", "USD": "US$ U$S", "CAD": "CA$ CAN$ CDN$", "AUD": "A$ AU$",
        "NZD": "NZ$", "HKD": "HK$", "SGD": "S$", "TWD": "NT$", "MXN": "MX$", "BRL": "R$", "PLN": "zł złotych złote",
        "CZK": "Kč", "HUF": "Ft", "RON": "lei", "BGN": "лв",
        "RUB": "₽ руб рублей рубля", "UAH": "₴ грн", "TRY": "₺ TL", "INR": "₹",
        "JPY": "円 yen", "KRW": "₩ 원", "ILS": "₪", "THB": "฿ บาท", "VND": "₫ đ", "PHP": "₱", "NGN": "₦", "IDR": "Rp",
        "MYR": "RM", "KZT": "₸", "GEL": "₾", "BDT": "৳", "CNY": "RMB",
        "KES": "KSh Ksh", "TZS": "TSh", "UGX": "USh", "GHS": "GH₵", "PEN": "S/", "CRC": "₡", "AMD": "֏", "AZN": "₼",
        "RSD": "дин", "IRR": "ریال", "AED": "د.إ", "SAR": "ر.س", "EGP": "ج.م", "TND": "DT د.ت", "PYG": "₲", "MNT": "₮",
    }.items()
    for sign in signs.split()
} | {code: code for code in CODES.split()}  # fmt: skip
SHARED_SIGNS = (
    "$", "C$", "¥", "￥", "元", "kr", "Kr", "Rs", "Fr", "تومان",
    "dollar", "dollars", "Dollar", "Dollars", "pesos", "rupees", "kronor", "kroner", "francs", "Franken",
)  # fmt: skip
THOUSANDTHS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})  # their prices have three decimal places
# An expression for any one character that means money wherever it stands, such as $ or €.
SYMBOL = (
    f"[{''.join(sign for sign in (*SIGNS, *SHARED_SIGNS) if len(sign) == 1 and unicodedata.category(sign) == 'Sc')}]"
)
