"""What sites say in the place of their data. A `name` must be a whole headline; a `sentence` may be part of a line."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from untemplate.model.verdict import Outcome


class Kind(NamedTuple):
    outcome: Outcome
    what: str
    remedy: str
    name: str
    sentence: str


_THING = r"(?:page|product|item|article|listing|record|file|document|url|content|job|post|book|recipe|offer|resource)"
_CANNOT = r"(?:can ?not|can'?t|could ?not|couldn'?t|unable to)"

GONE = Kind(
    "gone",
    "a not-found notice",
    "",
    rf"(?<!page )404|410 gone|(?:404\W+)?(?:\w+ )?not found(?:\W+404)?|{_THING} (?:unavailable|removed|expired)"
    r"|nicht gefunden|introuvable|no encontrad[oa]|non trovat[oa]|não encontrad[oa]|niet gevonden|не найден[оа]?",
    rf"{_THING}\b.{{0,50}}(?:not (?:be )?found|{_CANNOT} be found|(?:does ?not|doesn'?t|no longer) exists?"
    rf"|no longer available|(?:has been|was) (?:removed|deleted)|has expired|is gone)"
    rf"|{_CANNOT} (?:seem to )?(?:find|locate) (?:the|that|this|what)\b|no such {_THING}|error 404|404 error"
    r"|(?:seite|artikel|produkt).{0,40}(?:nicht (?:mehr )?(?:gefunden|verfügbar)|existiert (?:leider )?nicht)"
    r"|(?:page|produit|article).{0,40}(?:introuvable|non trouvée?|n'existe (?:pas|plus))"
    r"|(?:página|producto|produto).{0,40}(?:n(?:o|ão) (?:se ha |foi )?encontrad[ao]|n(?:o|ão) existe)"
    r"|pagina.{0,30}(?:non (?:è stata )?trovata|non esiste|niet gevonden|bestaat niet)|nie znaleziono strony"
    r"|strona nie (?:istnieje|została znaleziona)|sidan.{0,20}(?:hittades inte|inte hittas)|sayfa bulunamadı"
    r"|stránka nenalezena|(?:страница|товар).{0,20}не (?:найден|существует)|сторінк. не знайдено"
    r"|ページ.{0,12}見つかりません"
    r"|(?:页面|頁面|网页)(?:不存在|未找到)|找不到.{0,6}(?:页面|頁面|网页|網頁)|페이지를 찾을 수 없",
)
HUMAN_CHECK = Kind(
    "blocked",
    "a human check",
    "fetch more slowly, or ask the site for access",
    r"(?:re|h)?captcha|just a moment|attention required|security check|(?:robot|bot|human) (?:check|verification)"
    r"|one more step|pardon our interruption|access (?:denied|blocked)|(?:403 )?forbidden|too many requests"
    r"|zugriff verweigert|sicherheits(?:abfrage|überprüfung)|einen moment|accès refusé|un instant|acceso denegado"
    r"|accesso negato|acesso negado|доступ (?:запрещ[её]н|ограничен)|安全验证|访问被拒绝",
    r"(?:verify|verifying|confirm|prove|make sure) (?:that )?you(?: are|'re) (?:a |not a )?(?:human|robot|bot)"
    r"|are you (?:a )?(?:human|robot)|checking (?:your browser|if the site connection)|unusual (?:traffic|activity)"
    r"|(?:complete|solve) the (?:security check|captcha|challenge)|(?:enter|type) the characters you see"
    r"|you(?: have|'ve) been (?:blocked|rate.limited)|access to this page has been denied|rate limit exceeded"
    r"|enable javascript and cookies to continue|press (?:&|and) hold|ein mensch sind|kein roboter"
    r"|vous êtes (?:un )?humain|pas un robot|eres (?:un )?humano|no (?:eres|soy) un robot|non sei un robot"
    r"|você é humano|não é um robô|geen robot|nie jesteś robotem|вы не робот"
    r"|ロボットでは(?:ない|ありません)|人机验证|로봇이 아",
)
LOGIN = Kind(
    "blocked",
    "a login wall",
    "give the fetcher a session's cookies or headers",
    r"(?:member |customer |account )?(?:log|sign)[ -]?[io]n(?: required| to [\w ]+| or register)?|members only"
    r"|authentication required|anmeld(?:en|ung)|einloggen|connexion|se connecter|iniciar? sesión|accedi|entrar"
    r"|inloggen|zaloguj się|logowanie|logga in|вход|войти|авторизация|ログイン|登录|登入|로그인",
    r"(?:log|sign)[ -]?in (?:\w+ \w+ )?to (?:continue|view|see|access|read)|(?:must|need to) (?:be )?(?:log|sign)\w* in"
    r"|session has expired|melden sie sich an, um|connectez-vous pour|inicia sesión para|accedi per|faça login para",
)
CONSENT = Kind(
    "blocked",
    "a consent wall",
    "give the fetcher the cookie that records your consent",
    r"(?:cookie )?consent(?: required)?|cookie (?:settings|preferences|wall)|your privacy(?: choices)?"
    r"|cookie-einstellungen|datenschutzeinstellungen",
    r"before you continue|we (?:value|care about|respect) your privacy|(?:accept|consent to).{0,30}cookies to"
    r"|^(?:we|this (?:web)?site) uses? cookies|bevor (?:sie|du).{0,30}(?:weitergeh|fortf)|wir verwenden cookies"
    r"|avant de continuer|nous utilisons des cookies|antes de continuar|prima di continuare|voordat je verdergaat",
)
OUTAGE = Kind(
    "error",
    "the site's own error",
    "run again later",
    r"(?:50\d )?(?:(?:internal )?server error|service (?:temporarily )?unavailable|bad gateway|gateway time-?out)"
    r"|(?:site )?(?:under )?maintenance|something went wrong|wartungsarbeiten|технические работы",
    r"(?:down|closed) for (?:scheduled )?maintenance|undergoing (?:scheduled )?maintenance|we'll be (?:right )?back"
    r"|error establishing a database connection|(?:site|service) is temporarily unavailable",
)
KINDS = (GONE, HUMAN_CHECK, LOGIN, CONSENT, OUTAGE)

NO_RESULTS = (
    r"(?:\bno|(?<![\d.,])\b0|\bzero) (?:\w+ )?(?:results?|matches|hits)\b|nothing (?:was )?(?:found|matche[sd]|to show)"
    r"|(?:\bno|(?<![\d.,])\b0) (?!reviews|comments|ratings)(?:\w+ ){1,2}(?:(?:were|was|are) )?"
    r"(?:found|match(?:e[sd]|ing)?|to (?:show|display)|in this category)\b"
    r"|(?:did ?not|didn'?t|could ?not|couldn'?t) (?:match|find|return) any|keine (?:\w+ )?(?:ergebnisse|treffer)"
    r"|keine \w+ gefunden|aucun (?:résultat|produit|article)|sin resultados|no (?:hay|se encontraron) \w+"
    r"|nessun risultato|nenhum resultado|geen resultaten|brak wyników|inga (?:resultat|träffar)|ничего не найдено"
    r"|нет результатов|該当する.{0,10}(?:ありません|見つかりません)|没有找到|暂无(?:数据|结果)|검색 ?결과가 없"
)
# These say that a list is empty only on a page that should have had one.
NO_RECORDS = NO_RESULTS + (
    r"|^(?:sorry\W+)?(?:there (?:are|is) (?:currently )?)?(?:no|0) (?!reviews|comments|ratings)(?:\w+ )?\w+s"
    r"(?: (?:yet|here|available|today|listed|at (?:this time|the moment)))*\W*$|nothing here"
)
FILLERS = r"\b(?:sorry|oops|whoops|error|please|http|fehler|erreur|bitte|ошибка)\b"


@cache
def compiled(expression: str) -> re.Pattern[str]:
    """Most runs meet no notice, and need not pay for compiling these."""
    return re.compile(expression)
