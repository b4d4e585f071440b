"""The words that name a secret, and the words that are never one."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These are told from the start or end of a longer word, as in `PGPASSWORD`. They are regular expressions.
PASSWORD = (
    "pass ?(?:word|phrase)|pass(?:wd|wrd|wort|code|ord)|kennwort|zugangsdaten|mot.de.passe|contrase[nñ]a"
    "|senha|palavra.passe|wachtwoord|l[oö]senord|adgangskode|kodeord|salasana|has[lł]o|heslo|jelsz[oó]|parol[aăe]"
    "|[sş]ifre|lozinka|geslo|kata.?(?:sandi|laluan)|m[aậ]t.kh[aẩ]u|парол[ьяюеи]м?|κωδικός|סיסמ[הא]"
    "|كلمة (?:ال)?(?:مرور|سر)|رمز عبور|گذرواژه|पासवर्ड|รหัสผ่าน|パスワード"
    "|パスフレーズ|暗証番号|合言葉|密[码碼]|口令"
    "|비밀 ?번호|패스워드|암호|비번|mnemonic|(?:seed|recovery|backup|secret).?(?:phrase|words)"
)
SECRET = (
    "secret[oe]?|credential|geheim(?:nis)?|segre[dt]o|sekret|секрет|密[钥鑰]|秘钥|私钥|秘密鍵|シークレット|시크릿"
    "|masterauth|one.time.code"
    "|(?:access|recovery|backup|unlock|security|verification|activation|door|2fa|mfa|otp).?code"
)
KEY = "token|apikey|schl[uü]ssel|jeton|sleutel|nyckel|klucz|anahtar|ключ|токен|トークン|キー|令牌|토큰|키"

# These count only as whole words of a name: `db_pass`, but not `bypass`.
SHORT_PASSWORDS = _words("pass pw pwd psw pswd pword psk mdp clave pin")
SHORT_SECRETS = _words("creds cred")
SHORT_KEYS = _words(
    """auth authorization bearer chave chiave clé cookie dsn hmac jwt key licence license llave otp pat
    pepper salt seed sessid session sessionid sid sig signature totp"""
)
LOGINS = _words("login logon signin user username admin root account usuario benutzer логин ssid")

# What makes a key or a token a secret one.
SECRET_KINDS = _words(
    """access account admin api app application auth bearer bot client consumer decryption deploy enc
    encryption licence license master oauth personal priv private refresh secret security service session
    shared sign signing subscription webhook"""
)
# What makes `pass` a noun.
OWNERS = _words("db ftp my mysql new redis smtp ssh sudo the vpn wifi your")
# A name that goes on with one of these still holds the secret.
VARIANTS = _words("base data dev hex live new old plain prod production raw staging str string text value")
# A name that goes on with one of these is about the secret, and does not hold it.
ASPECTS = _words(
    """age algorithm arn at attempts auth authentication budget button change changed changes check cmd
    command count dir enabled endpoint env error errors exists expiration expires expiry failed field file
    files form format hasher header helper hint id ids index input label len length lifetime limit list
    location login manager max method min mismatch mode mount name names page path pattern placeholder
    policy prefix prompt provider rate ref regex required reset rotation rules scan scanning schema scope
    service size source state status stdin store strength tests threshold through timeout ttl type uri url
    usage used user username validation validator validators var version"""
)
# And so is a name that starts with one of these.
QUESTIONS = _words("allow ask bad forgot has hide invalid is max min missing no num show skip use")

# What follows a name in prose, code and help text. Words with an adjective's ending need not be listed.
COMMON = _words(
    """a about above absent after again all also always an and any anything are argument as at await bad be
    because been before below best blank bool boolean both broken buffer but by bytes can cannot char check
    class config const correct could current data def default did do does done each either else email empty
    enter env environment error every exists fail fails false field file fine first flag float fn for found
    from func function get given gone good has have here hex hidden how id if in input inside instead int
    integer into invalid is it its just keep kept known last later leave left length let like list long
    longer lost match matches may me mine more most must my n/a na name need needs neither never new next
    nil no none not nothing now null number object of off ok okay old on once one only option optional or
    other our out own param parameter pass path plain plaintext please present public raw read ready reset
    return right run safe same secure see self sent set short should shown since so some something stale
    still str string strong such support test text than that the their them then there these they this those
    to today todo too true try two type typeof undefined unique unknown unset up update use user valid value
    var varchar via void was we weak were what whatever when where whether which while why will with without
    works would written wrong yes yet you your yours"""
) | _words(
    """bitte das de der die ein eine el erforderlich errata falsch incorrecta incorrecto incorreta invalide
    inválida inválido la le leer les muy nicht non obligatoire obligatoria obrigatória requerida requis trop
    un une ungültig zu не неверен неверный обязателен"""
)
# Names of everyday things that end in a number, as a lazy password does.
NUMBERED = _words(
    """aarch adler aes alpha amd arg argon argv arm ascii auth base beta bigint bip blake boto bytes case
    chacha col cp crc curve day dev ec ecdsa ed es eth fido float gpt group hs html http i int ipv iso item
    jinja junit k keccak latin level line linux log md mp mysql neo net netstandard node ntlm oauth option
    os page param part pbkdf phase pkcs poly pop postgres psycopg py python rc result rfc round rs rsa ruby
    saml secp sha socks sqlite ssl stage step task test tier tls uint urllib utf uuid v value var web win
    worker wpa x"""
)
