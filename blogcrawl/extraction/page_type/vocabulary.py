"""Words that many sites use in URLs, titles and class names. They are features: a model weighs them."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[^\W\d_]+")
_LATIN_ACCENT = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=4096)
def split_terms(text: str) -> tuple[str, ...]:
    """Return the words of `text` in lower case, without accents or digits."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return tuple(_WORD.findall(text.casefold()))


def _build_vocabulary(phrases: str) -> frozenset[str]:
    """Return each phrase as its joined terms, so that "about-me" and "About Me" are both "aboutme"."""
    return frozenset("".join(split_terms(phrase)) for phrase in phrases.split())


TAXONOMY_WORDS = _build_vocabulary(
    """tag tags tagged label labels category categories cat author authors topic topics series taxonomy term
    keyword keywords search user users hashtag categoria categorias categorie kategorie kategorien kategori
    kategoria kategorija kategoriya rubrique rubrika etiqueta etiquetas etiket etiketler etiquette
    mot-cle schlagwort stichwort tagi tagy stitek metka autor autore auteur yazar tema temas thema themen
    тег теги метка метки рубрика рубрики категория категории автор поиск
    标签 標籤 分类 分類 搜索 タグ カテゴリ カテゴリー 検索 태그 카테고리 برچسب دسته تصنيف وسم"""
)
TAXONOMY_PREFIXES = frozenset("tag tags label category cat".split())
ARCHIVE_WORDS = _build_vocabulary(
    """archive archives archiv archivo archivos archivio archief archiwum arquivo arquivos arkiv arsiv arsip
    arhiv calendar timeline all-posts recent popular latest sitemap site-map home homepage start main
    архив 归档 歸檔 首页 アーカイブ 一覧 아카이브"""
)
LISTING_WORDS = TAXONOMY_WORDS | ARCHIVE_WORDS
PAGINATION_WORDS = _build_vocabulary(
    "page paged pagina seite strona strana sayfa sida side oldal halaman index previous older offset страница"
)
POST_WORDS = _build_vocabulary(
    """post posts blog blogs blog-post blog-posts weblog article articles entry entries news note notes essay
    essays writing writings journal diary story stories log logs til permalink artikel articulo articulos
    artigo artigos articoli beitrag billet billets noticia noticias actualites yazi yazilar wpis novosti
    блог статьи 博客 文章 ブログ 記事"""
)
# Pages that describe the site or its author.
STATIC_PAGE_WORDS = _build_vocabulary(
    """about about-me about-us about-the-author about-this-blog about-this-site about-blog bio profile team
    contact contacts contact-me contact-us privacy privacy-policy cookie-policy cookies terms terms-of-use
    terms-of-service terms-and-conditions legal legal-notice license licence copyright disclaimer disclosure
    imprint colophon credits resume cv now uses faq links link blogroll friends guestbook newsletter subscribe
    donate support sponsor hire-me thanks thank-you sample-page
    impressum datenschutz datenschutzerklarung kontakt uber-mich uber-uns ueber-mich ueber-uns uber gastebuch
    a-propos qui-sommes-nous qui-suis-je mentions-legales politique-de-confidentialite plan-du-site liens
    sobre sobre-mi sobre-mim sobre-nos sobre-nosotros acerca acerca-de quem-sou quem-somos quienes-somos
    contacto contato aviso-legal politica-de-privacidad politica-de-privacidade politica-de-cookies enlaces
    chi-sono chi-siamo contatti contatto over over-mij over-ons om om-mig om-meg om-oss o-mnie o-nas o-mne
    kontakty polityka-prywatnosci hakkimda hakkımda hakkimizda hakkımızda hakkinda hakkında iletisim
    tentang tentang-kami tentang-saya kontak gioi-thieu lien-he despre rolam kapcsolat obo-mne
    обо-мне о-нас о-сайте о-блоге об-авторе контакты про-мене 关于 关于我 关于我们 关于本站 關於 關於我 友链
    友情链接 留言 留言板 プロフィール お問い合わせ プライバシーポリシー 自己紹介 リンク 소개 방명록
    درباره درباره-من درباره-ما تماس-با-ما من-نحن اتصل-بنا"""
)
# Sections whose pages are not posts.
SECTION_WORDS = _build_vocabulary(
    """page pages project projects portfolio work works talk talks slides presentations publication
    publications research teaching course courses training trainings workshop wiki
    gallery galleries galerie galeria album albums photos product products shop store service services
    event events tools games demo demos apps downloads resources books reading music videos
    solutions collections docs documentation reference api manual
    projekte projets proyectos projetos progetti projeler проекты 项目 相册"""
)
DOCUMENTATION_WORDS = _build_vocabulary("doc docs documentation reference api manual handbook")
FORUM_WORDS = _build_vocabulary(
    "t thread threads questions forum forums discussion discussions discuss community"
)
FORUM_SCRIPTS = frozenset(["showthread", "viewtopic"])
SUPPORT_AND_SHOP_WORDS = frozenset("docs doc developer developers help support wiki shop store".split())
PAGINATION_PARAMETERS = frozenset("offset start skip updated-max updated-min max-results".split())
LISTING_PARAMETERS = frozenset(
    """cat category category_name tag tags label author m s q search year month day date sort order orderby
    filter""".split()
)
POST_PARAMETERS = frozenset("p id post post_id postid article entry itemid no".split())

POST_SCHEMAS = frozenset(
    """Article BlogPosting LiveBlogPosting SocialMediaPosting NewsArticle ReportageNewsArticle
    OpinionNewsArticle AnalysisNewsArticle ReviewNewsArticle""".split()
)
NON_POST_SCHEMAS = frozenset(
    """CollectionPage ProfilePage SearchResultsPage AboutPage ContactPage Product ProductGroup
    DiscussionForumPosting QAPage""".split()
)

POST_CLASSES = frozenset(
    """single-post single-format-standard post-template post-template-default type-post item-view
    mt-entry-archive individual-entry-archive view-item node-type-blog node-type-article node-type-story
    page-node-type-article layout-post post-page page-post blog-post blog-single h-entry""".split()
)
STATIC_PAGE_CLASSES = frozenset(
    """page-template page-template-default type-page node-type-page page-node-type-page layout-page
    mt-page-archive collection-type-page single-page-template""".split()
)
LISTING_CLASSES = frozenset(
    """archive home blog category tag author date paged search list feed-view view-list tag-template
    home-template author-template mt-archive-listing mt-main-index page-taxonomy front""".split()
)
