### What the user is asked to allow, as noun phrases that can stand alone.

need-host = sísopọ̀ mọ́ { $host }
need-private-host = sísopọ̀ mọ́ { $host }, tí ó wà lórí nẹ́tíwọ́ọ̀kì àdáni
need-port = sísopọ̀ mọ́ ẹnu-ọ̀nà { $port } lórí ẹ̀rọ yìí
need-socket = sísopọ̀ mọ́ sọ́kẹ́ẹ̀tì { $path }
need-secret = lílo fáìlì àṣírí { $path }
need-read = kíka { $path }, ní òde ibi iṣẹ́
need-command = ṣíṣe àṣẹ `{ $command }`
need-destruction = ṣíṣe àṣẹ `{ $command }`, tí a kò lè dá padà ({ $loss })
need-unreviewed = ṣíṣe àṣẹ `{ $command }`, láìṣe àtúnyẹ̀wò àwọn àyípadà rẹ̀
need-review-file = yíyí { $path } padà
need-review = yíyí fáìlì { $count } padà
need-outside = ṣíṣe àṣẹ `{ $command }` ní òde àhámọ́
need-new-host = sísopọ̀ mọ́ { $host } lẹ́yìn kíka ọ̀rọ̀ tí a kò fọkàn tán
need-exposed-host = sísopọ̀ mọ́ { $host } nígbà tí àwọn àṣẹ lè ka fáìlì àṣírí
need-change = fífi { $request } ránṣẹ́ sí { $host } lẹ́yìn kíka ọ̀rọ̀ tí a kò fọkàn tán
need-announced = yíyí { $service } padà ({ $change })
need-onward = títẹ̀síwájú, bó tilẹ̀ jẹ́ pé { $cause }
need-fetch = gbígbà láti { $address }
need-push = títi { $refs } sí { $address }
need-risky-push = títi { $refs } sí { $address } ({ $risk })
need-own = { $need }, fún { $plugin } nìkan
need-disclosure = fífi àṣírí `{ $secret }` han { $plugin }

## The desktop

need-look = àwòrán gbogbo ohun tó wà lójú kọ̀ǹpútà
need-move = gbígbé máòsì lọ sí { $at }
need-click = títẹ bọ́tìnì { $button ->
    [left] òsì
    [middle] àárín
    [right] ọ̀tún
   *[other] { $button }
    } ní ìgbà { $count } ní { $at }
need-scroll = yíyí ojú-ìwé { $down } sísàlẹ̀ àti { $right } sọ́tùn-ún ní { $at }
need-drag = fífà láti { $from } sí { $to }
need-type = títẹ { $text }
need-press = títẹ àwọn bọ́tìnì { $keys }
need-in-window = { $part } nínú fèrèsé { $window }
need-input = lílo máòsì tàbí pátákó ìtẹ̀wé
