"""Countries, the adjectives for them, and the regions that texts leave the country off."""

# "names = adjectives", with `_` for a space.
COUNTRIES = """
    afghanistan=afghan albania=albanian algeria=algerian angola=angolan armenia=armenian
    argentina=argentine,argentinian,argentinean australia=australian austria=austrian
    azerbaijan=azerbaijani bahamas=bahamian bahrain=bahraini bangladesh=bangladeshi
    barbados=barbadian belarus=belarusian belgium=belgian benin=beninese bolivia=bolivian
    bosnia=bosnian brazil=brazilian bulgaria=bulgarian burkina_faso=burkinabe cambodia=cambodian
    cameroon=cameroonian canada=canadian chile=chilean china,prc=chinese colombia=colombian
    congo=congolese costa_rica=costa_rican croatia=croatian cuba=cuban cyprus=cypriot
    czech_republic,czechia,czechoslovakia=czech,czechoslovak denmark=danish,dane
    dominican_republic=dominican ecuador=ecuadorian egypt=egyptian el_salvador=salvadoran
    england=english eritrea=eritrean estonia=estonian ethiopia=ethiopian fiji=fijian
    finland=finnish france=french gabon=gabonese gambia=gambian georgia=georgian germany=german
    ghana=ghanaian greece=greek guatemala=guatemalan guinea=guinean guyana=guyanese haiti=haitian
    honduras=honduran hungary=hungarian iceland=icelandic india=indian indonesia=indonesian
    iran,persia=iranian,persian iraq=iraqi ireland=irish israel=israeli italy=italian
    ivory_coast=ivorian jamaica=jamaican japan=japanese jordan=jordanian
    kazakhstan=kazakh,kazakhstani kenya=kenyan korea=korean south_korea=south_korean
    north_korea=north_korean kosovo=kosovar kuwait=kuwaiti kyrgyzstan=kyrgyz laos=laotian
    latvia=latvian lebanon=lebanese liberia=liberian libya=libyan lithuania=lithuanian
    luxembourg=luxembourgish macedonia=macedonian madagascar=malagasy malawi=malawian
    malaysia=malaysian mali=malian malta=maltese mexico=mexican moldova=moldovan
    mongolia=mongolian montenegro=montenegrin morocco=moroccan mozambique=mozambican
    myanmar,burma=burmese namibia=namibian nepal=nepalese,nepali netherlands,holland=dutch
    new_zealand=new_zealander nicaragua=nicaraguan nigeria=nigerian norway=norwegian oman=omani
    northern_ireland=northern_irish pakistan=pakistani palestine=palestinian panama=panamanian
    paraguay=paraguayan peru=peruvian philippines=filipino,filipina,philippine poland=polish
    portugal=portuguese puerto_rico=puerto_rican qatar=qatari romania=romanian russia=russian
    rwanda=rwandan samoa=samoan saudi_arabia=saudi,saudi_arabian scotland=scottish,scots
    senegal=senegalese serbia=serbian sierra_leone=sierra_leonean singapore=singaporean
    slovakia=slovak,slovakian slovenia=slovenian,slovene somalia=somali
    south_africa=south_african soviet_union,ussr=soviet spain=spanish,spaniard
    sri_lanka=sri_lankan sudan=sudanese sweden=swedish,swede switzerland=swiss syria=syrian
    taiwan=taiwanese tajikistan=tajik tanzania=tanzanian thailand=thai togo=togolese tonga=tongan
    trinidad=trinidadian tunisia=tunisian turkey=turkish turkmenistan=turkmen uganda=ugandan
    ukraine=ukrainian united_arab_emirates,uae=emirati united_kingdom,uk,britain=british
    united_states,united_states_of_america,usa,us,america=american uruguay=uruguayan
    uzbekistan=uzbek,uzbekistani venezuela=venezuelan vietnam=vietnamese wales=welsh
    yemen=yemeni yugoslavia=yugoslav,yugoslavian zambia=zambian zimbabwe=zimbabwean
"""

PARTS = {
    "united_states": """
        alabama alaska arizona arkansas california colorado connecticut delaware florida georgia
        hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts
        michigan minnesota mississippi missouri montana nebraska nevada new_hampshire new_jersey
        new_mexico new_york north_carolina north_dakota ohio oklahoma oregon pennsylvania
        rhode_island south_carolina south_dakota tennessee texas utah vermont virginia washington
        west_virginia wisconsin wyoming chicago los_angeles""",
    "canada": """
        alberta british_columbia manitoba new_brunswick newfoundland nova_scotia ontario quebec
        saskatchewan toronto montreal""",
    "australia": "new_south_wales queensland tasmania victoria sydney melbourne",
    "united_kingdom": "england scotland wales northern_ireland london",
    "england": "london",
}

STATE_CODES = """
    al=alabama ak=alaska az=arizona ar=arkansas ca=california co=colorado ct=connecticut de=delaware
    fl=florida ga=georgia hi=hawaii id=idaho il=illinois in=indiana ia=iowa ks=kansas ky=kentucky
    la=louisiana me=maine md=maryland ma=massachusetts mi=michigan mn=minnesota ms=mississippi
    mo=missouri mt=montana ne=nebraska nv=nevada nh=new_hampshire nj=new_jersey nm=new_mexico
    ny=new_york nc=north_carolina nd=north_dakota oh=ohio ok=oklahoma or=oregon pa=pennsylvania
    ri=rhode_island sc=south_carolina sd=south_dakota tn=tennessee tx=texas ut=utah vt=vermont
    va=virginia wa=washington wv=west_virginia wi=wisconsin wy=wyoming ab=alberta
    bc=british_columbia mb=manitoba nb=new_brunswick ns=nova_scotia on=ontario qc=quebec
    sk=saskatchewan nsw=new_south_wales qld=queensland tas=tasmania vic=victoria
"""
