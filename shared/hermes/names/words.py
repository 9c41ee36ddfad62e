"""The word lists by which names are read. All are in lower case, without accents or dots."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> dict[str, str]:
    """Each word of a group such as ``robert/bob/rob``, with the group's first."""
    return {word: group.partition("/")[0] for group in text.split() for word in group.split("/")}


LEGAL_FORMS = _words("""
    inc incorporated corp corporation co company companies cos ltd limited llc llp lp lllp pllc pc plc ulc na pty pte
    pvt private proprietary holding holdings group bhd berhad sdn tbk persero pcl kk kaisha kabushiki dac cic
    ag aktiengesellschaft gmbh mbh kg kgaa ohg ug se ev eg gruppe sa sas sasu sarl sca snc eurl cie groupe
    spa srl sapa scpa sl slu sau sab sapi cv ltda lda sgps nv bv bvba vof ab publ aktiebolag as asa aps oy oyj abp hf
    sanv nvsa ehf spzoo sro kft zrt nyrt doo dd jsc pjsc ojsc cjsc pao oao zao ooo ao fze fzco fzc fzllc dmcc wll psc
    qpsc saog
    bsc ksc sae adr ads reit uab sia ou tov sti doel eood ood ead sac saa eireli sprl scrl gie
    ggmbh gesmbh ltee gk sal spc saoc kscp qsc coop cooperative ek ekfm gbr partg scarl srls scop selarl sll scoop
""")
LONG_LEGAL_FORMS = (
    "public limited company", "limited liability company", "limited liability partnership", "limited partnership",
    "public joint stock company", "open joint stock company", "joint stock company", "public company",
    "national association", "gesellschaft mit beschrankter haftung", "societe anonyme", "societa per azioni",
    "sociedad anonima", "sociedad limitada", "naamloze vennootschap", "anonim sirketi", "sp z oo", "sp z o o",
    "de cv", "de rl", "s a", "n v", "s p a", "s de rl", "fz llc", "common stock", "ordinary shares",
    "sanayi ve ticaret", "ticaret ve sanayi", "san ve tic", "limited sirketi", "spolka akcyjna", "sp k",
    "class a", "class b", "class c", "cl a", "cl b", "cl c",
)  # fmt: skip
FORMS_THAT_ARE_WORDS = _words(
    "spa as sa se ab na sas ads ao sab doo asa eg ev sia ou tov sti sac sal gie coop ead ek scoop"
)
"""They are no legal form when written as ``Spa``."""
LEADING_FORMS = _words("""
    pao oao zao ooo ao jsc pjsc ojsc cjsc llc pt ab oy nv uab sia tov ou cv koninklijke groupe grupo gruppo messrs
""")

SPELLINGS = _groups("""
    international/intl national/natl manufacturing/mfg brothers/bros holdings/hldgs/hldg group/grp services/svcs/svc
    technologies/technology/tech university/univ association/assn/assoc/associates department/dept saint/st bank/bk
    financial/finl management/mgmt systems/sys industries/inds laboratories/labs centre/center engineering/engg
    pharmaceuticals/pharmaceutical/pharma and/und/et organisation/organization defence/defense
    development/dev/devt insurance/ins electric/elec equipment/equip investments/investment/inv/invts trading/trdg
    construction/constr properties/ppty/pptys/props enterprises/enterprise/ent/entpr products/prods/prod
    chemicals/chemical/chem communications/communication/comms transport/transp distribution/distr solutions/solns
    resources/rsrcs mortgage/mtg federal/fedl institute/inst hospital/hosp partners/ptnrs/prtnrs mount/mt fort/ft
    harbour/harbor colour/color labour/labor tyre/tire tyres/tires aluminium/aluminum jewellery/jewelry fibre/fiber
    centres/centers theatre/theater
""")

BROAD_WORDS = _words("""
    international global worldwide industries enterprises technologies systems brands motor motors computer electronics
    communications platforms stores wholesale com entertainment bancorp financial pharmaceuticals laboratories
""")
"""A well-known firm's registered name often ends in one, which the news leaves off."""
TRADES = BROAD_WORDS | _words("""
    advisers advisors aerospace agency agro airlines airways analytics apparel architects asset assets association
    assurance auto automation automotive aviation bakeries bakery bank beverages biosciences biotech brewery brewing
    brokers brothers builders building buildings cables capital care cargo catering cement ceramics chemical chemicals
    clinic commodities components construction consultancy consultants consulting contractors cosmetics dairies dairy
    data dental design development developments devices diagnostics digital distillery distribution drilling electric
    electrical energy engineering engineers equipment equity estate estates export exports fabrication farms fashion
    finance fisheries food foods forestry foundation freight fund furniture gas glass haulage health healthcare heavy
    homes hospitality hotel hotels imports industrial industry infrastructure instruments insurance investment
    investments
    leasing lines logistics machinery management manufacturing marine maritime markets materials media medical metals
    mills minerals mining networks oil optics packaging paper partners payments petroleum plastics plumbing power
    precision printing products properties property publishing realty recycling renewables research resorts resources
    restaurants retail robotics roofing seafood seafoods securities security semiconductor semiconductors services
    shipping software solar solutions sons steel studios supplies supply telecom telecommunications textile textiles
    therapeutics timber tools trading transport travel trucking trust utilities ventures vineyards wealth wines works
    societe compagnie etablissements ets transports ateliers laboratoires editions fromagerie maison banque freres fils
    banco bodegas conservas construcciones industrias talleres transportes comercial distribuciones hermanos hijos
    banca cantine costruzioni fratelli industrie officine trasporti calzaturificio pastificio figli
    bau brauerei gebruder logistik maschinenbau spedition technik werke sohne
    sanayi ticaret insaat tekstil gida
    uk usa us europe americas asia deutschland italia espana iberia nederland polska
""")
"""They say what a firm does, or where, and not which it is."""
COMMON_STARTS = _words("""
    advanced allied american applied associated atlantic british central china consolidated continental east eastern
    european federal first general global great imperial international national new north northern pacific premier
    public royal saint south southern standard state union united universal west western world
""")
"""Too many names begin with one for it to stand for any of them."""

PLACE_WORDS = _words("""
    avenue bay beach bridge city coast county creek cross falls forest green harbor harbour heights hill hills island
    lake lane mountain park point ridge river road springs square street valley way
""")
"""Many firms are called after a place whose name ends in one."""

JOINERS = _words("of and at in on for the de del della di da do du des la le van von der den und et y e al el bin ibn")
"""They stand within a name, in lower case."""
PARTICLES = _words("de del della di da do dos du des la le van von der den al el bin ibn ben")
GENERATIONS = _words("jr sr ii iii iv phd md esq obe mbe cbe qc kc cpa cfa")
TITLES = _words("""
    mr mrs ms miss mx dr prof professor sir dame lord lady herr frau mme sheikh sen senator rep representative gov
    governor mayor president chancellor minister secretary ambassador judge justice chairman chairwoman chair ceo cfo
    coo cto executive officer director manager founder gen lt col sgt capt adm rev attorney spokesman spokeswoman coach
    chief managing vice
""")
SHORT_MONTHS = _words("feb aug sept oct nov dec")
"""Those that are no one's name."""
FUNCTION_WORDS = _words("""
    a about according after again against all also although among an and another any are as at because before being
    between both but by can could dear despite did do does during each earlier even every few for from had has have he
    hello her here hers hi his how however i if in inside instead into is it its just last later like many maybe
    meanwhile more most much my neither no nor not now of on once one only or other others our out over perhaps please
    several she should since so some still such than thanks that the their them then there these they this those though
    through thus to today tomorrow two under unless unlike until up was we well were what when where whether which while
    who whose why with within without would yes yesterday yet you your amid
    im ive id ill hes shes theyre were weve youre thats theres whats dont lets
    monday tuesday wednesday thursday friday saturday sunday january february september october november december
""")

KINDS_OF_FIRM = _words("""
    airline auctioneer auditor automaker bakery bank brand brewer brewery broadcaster broker brokerage builder business
    canner carmaker carrier chain chipmaker company conglomerate consultancy contractor cooperative corporation dairy
    dealer developer distiller distributor driller drugmaker exporter fintech firm forwarder giant grocer group haulier
    hauler housebuilder homebuilder hotelier importer insurer lender maker manufacturer miner multinational operator
    outfit packer platform printer processor producer provider publisher refiner reinsurer retailer rival shipbuilder
    shipper shipyard specialist startup steelmaker subsidiary supermarket supplier trader utility vendor wholesaler
    fund studio consortium venture affiliate unit parent dealership
    winery based owned listed headquartered
""")
"""One of these before a name says that it is a firm's, as in "parts maker Zorvex" or "Leeds-based Zorvex"."""
BUSINESS_WORDS = _words("""
    acquire acquired acquisition bankruptcy branches ceo contract customers depot dividend earnings employees factory
    forecast guidance headquarters insolvency investors jobs layoffs merger outlets plant production products profit
    profits quarter quarterly recall recalled revenue revenues sales shareholders shares shops staff stake stock stores
    subsidiary takeover turnover warehouse workers workforce its
    bondholders creditors exports factories fleet margins orders plants suppliers
""")
"""One of these soon after a name that acts says that it is a firm's."""
VERBS = _words("""
    is was has had will would may might must can could should does did also now itself said says bought buys sold sells
    won wins lost loses cut cuts paid pays took takes made makes told tells rose rises fell falls began begins built
    builds gave gives got gets held holds kept keeps left leaves met meets saw sees sent set sets shut shuts spent
    struck beat beats hit hits put puts laid lays grew grows sank slid withdrew acquires adds admits agrees aims
    announces appoints closes completes confirms denies employs enters expands expects faces files hires intends invests
    joins launches lifts names offers opens operates owns plans posts raises recalls rejects reports runs secures seeks
    settles signs sues supplies unveils wants warns
    abandons apologises apologizes axes boosts cancels collapses defends delays doubles extends fails halts improves
    lowers misses obtains pleads pulls receives reduces refuses removes replaces resumes sacks scraps slashes
    suffers suspends terminates withdraws
""")
"""With the words that end in "ed", those that show the name before them to be a subject."""

GIVEN_NAMES = _groups("""
    abraham/abe albert/bert alfred/alf/alfie andrew/andy/drew anthony/tony/antony arthur/art barbara/barb
    benjamin/ben/benny bernard/bernie bradley/brad catherine/cathy/katherine/kathryn/kathy/kate/katie/katharine
    charles/charlie/chuck christopher/chris cynthia/cindy daniel/dan/danny david/dave deborah/debbie/deb/debra
    donald/don douglas/doug edward/ed/eddie/ted elizabeth/liz/beth/betty/betsy/lizzie/elisabeth eugene/gene
    francis/frank frederick/fred/freddie geoffrey/geoff gerald/gerry/jerry gregory/greg henry/hank jacob/jake
    james/jim/jimmy/jamie jeffrey/jeff jennifer/jen/jenny jessica/jess john/johnny jonathan/jon joseph/joe/joey
    joshua/josh judith/judy kenneth/ken/kenny kimberly/kim lawrence/larry/laurence leonard/len margaret/maggie/peggy/meg
    matthew/matt michael/mike/mick/mickey mitchell/mitch nathaniel/nate nicholas/nick pamela/pam patricia/patty/trish
    patrick/pat/paddy peter/pete philip/phil/phillip raymond/ray rebecca/becky richard/rick/dick/rich/ricky
    robert/bob/rob/bobby/robbie ronald/ron/ronnie russell/russ samuel/sam stanley/stan stephen/steve/steven
    susan/sue/susie theodore/theo thomas/tom/tommy timothy/tim victoria/vicky vincent/vince walter/walt
    william/bill/will/billy zachary/zach/zack
    adam alan alice amanda amy angela ann anna anne brian bruce carl carol craig diane emily emma eric gary george hans
    helen ian jack jane janet jason jean julia julie karen keith kevin klaus laura linda lisa louise marco marie mark
    martin mary michelle nancy neil oliver paul pierre rachel roger ruth ryan sally sandra sarah scott sean simon
""")
"""Common given names, each with its formal form."""
ROMANISED_NAMES = _groups("""
    alexander/aleksandr/alexandr/aleksander/oleksandr/alex/sasha alexei/aleksei/aleksey/alexey/alexej/oleksiy/oleksii
    anatoly/anatoli/anatoliy/anatolii andrei/andrey/andrej/andriy/andrii arkady/arkadi/arkadiy artem/artyom/artiom
    dmitry/dmitri/dmitriy/dmitrii/dimitri/dmitrij/dmytro ekaterina/yekaterina/kateryna elena/yelena/olena
    evgeny/yevgeny/evgeni/evgeniy/yevgeniy/evgenii/yevgeni/jewgeni/yevhen fyodor/fedor gennady/gennadi/gennadiy
    georgy/georgi/georgiy grigory/grigori/grigoriy igor/ihor ilya/ilia mikhail/michail/mykhailo natalia/natalya/nataliya
    nikolai/nikolay/nikolaj/mykola oleg/oleh olga/olha pyotr/petr/petro sergei/sergey/sergej/serguei/serhiy/serhii
    tatiana/tatyana/tetiana valery/valeri/valeriy vasily/vasili/vasiliy/vassily viktor/victor/wiktor
    vitaly/vitali/vitaliy/vitalii vladimir/wladimir/volodymyr julia/yulia/yuliya/iuliia/julija
    yuri/yury/yuriy/iurii/juri
    abdullah/abdallah/abdulla ahmed/ahmad faisal/faysal/feisal hassan/hasan hussein/husain/hussain/husayn/hossein
    ibrahim/ebrahim khalid/khaled mahmoud/mahmud/mahmood mustafa/mostafa/moustafa nasser/nasir/naser omar/umar
    muhammad/mohammed/mohamed/mohammad/muhammed/mohamad/mohd osama/usama said/saeed/sayed tariq/tarek/tarik/tareq
    yusuf/youssef/yousef/yousuf/yusef/yousif
""")
"""Given names from Cyrillic and Arabic, each with one of its spellings in Latin letters."""
SPANISH_NAMES = _words("""
    alberto alejandro ana andres antonio carlos carmen diego eduardo enrique fernando francisco isabel javier jesus
    jorge jose juan lucia luis manuel maria miguel pablo pedro pilar rafael ramon ricardo rosa sergio
""")
"""Those who have one mostly have two surnames, and go by the first."""
