"""Words that carry grammar and no subject. In a language that is not listed, only their frequency sets them aside."""

_WORDS = {
    "English": """
        the an this that these those some any each every no all both either neither other others another such same
        own much many more most less least few several me my mine myself we our ours ourselves you your yours
        yourself he him his himself she her hers herself it its itself they them their theirs themselves who whom
        whose which what whatever someone something anyone anything everyone everything nothing none
        am is are was were be been being have has had having do does did doing done can cannot could may might must
        shall should will would don doesn didn isn aren wasn weren hasn haven hadn couldn wouldn shouldn ll ve re
        about above across after against along among around as at before behind below beside between beyond by
        despite down during except for from in inside into like near of off on onto out over per since than through
        throughout to toward towards under until up upon via with within without and but or nor so yet if because
        although though while whether unless when where why how however therefore thus then there here not only
        also just very too quite rather really even still already again ever never always often sometimes now
        perhaps almost well back else etc get gets got getting go goes going went make makes made take takes took
        say says said saying told one two three four five six seven eight nine ten first second third last next new
        year years week weeks month months day days today yesterday tomorrow
        monday tuesday wednesday thursday friday saturday sunday mr mrs ms inc corp co ltd
    """,
    "German": """
        der die das den dem des ein eine einen einem einer eines und oder aber dass wenn weil als wie auch nicht nur
        noch schon sehr so ich du er sie es wir ihr man sich mich mir uns sein seine ihre mein meine dieser diese
        dieses ist sind war waren wird werden wurde wurden hat haben hatte habe kann können in im an am auf aus bei
        mit nach von vom vor zu zum zur für über unter um durch gegen bis
    """,
    "French": """
        le la les un une des du de au aux et ou mais que qui qu dont où si comme ne pas plus très aussi je tu il
        elle on nous vous ils elles se me ce cet cette ces son sa ses leur leurs mon ma mes est sont était été être
        ont ai avait avoir fait peut dans en sur sous pour par avec sans chez entre tout tous
    """,
    "Spanish": """
        el la los las un una unos unas lo al del de pero que si como cuando donde porque no más muy también ya yo
        él ella ellos se me le les su sus mi este esta estos estas ese esa es son era fue ser está están ha han hay
        puede en por para con sin sobre entre desde hasta todo
    """,
    "Portuguese": """
        os as um uma ao do da dos das de no na nos nas pelo pela mas ou que se como quando não mais muito também já
        eu ele ela eles seu sua seus suas meu este esta isso são era foi ser está tem há pode em por para com sem
        sobre entre até
    """,
    "Italian": """
        il lo la gli le un uno una di del della dei delle dell al alla all nel nella dal dalla sul sulla ma che se
        come quando non più molto anche io lui lei si ci mi suo sua loro questo questa sono era stato essere ha
        hanno ho può in da per con su tra
    """,
    "Dutch": """
        de het een en of maar dat als omdat niet ook nog al wel ik je hij zij ze we er zich zijn haar hun mijn dit
        die deze is was waren wordt worden werd heeft hebben had kan in op aan bij met naar van voor uit om door
        over te tot
    """,
    "Russian": """
        на не но что как это по из за от до для при со об же бы ли или если когда так также только уже очень он она
        оно они мы вы его её ее их мне этот эта эти этого этом все который которые был была было были быть есть
        будет может после
    """,
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _WORDS.items()}
