"""Every provider, in default failover order. Adding one is a line here."""

from searchport.providers.apis.agentcore import AgentCore
from searchport.providers.apis.brave import Brave
from searchport.providers.apis.exa import Exa, ExaReader
from searchport.providers.apis.firecrawl import Firecrawl, FirecrawlReader
from searchport.providers.apis.github import GitHub
from searchport.providers.apis.searxng import Searxng
from searchport.providers.apis.serper import Serper, SerperReader
from searchport.providers.apis.tavily import Tavily, TavilyReader
from searchport.providers.base import Reader, Searcher
from searchport.providers.engines.baidu import Baidu
from searchport.providers.engines.bing import Bing
from searchport.providers.engines.brave_html import BraveHtml
from searchport.providers.engines.duckduckgo import DuckDuckGo
from searchport.providers.engines.so360 import So360
from searchport.providers.engines.sogou import Sogou

SEARCHERS: tuple[type[Searcher], ...] = (
    Serper,
    Tavily,
    Brave,
    Exa,
    Firecrawl,
    Searxng,
    AgentCore,
    GitHub,
    DuckDuckGo,
    Bing,
    BraveHtml,
    Baidu,
    So360,
    Sogou,
)

READERS: tuple[type[Reader], ...] = (SerperReader, FirecrawlReader, TavilyReader, ExaReader)
