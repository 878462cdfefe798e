### The first run.

setup-needs-model = Palisade nílò àwòṣe, ṣùgbọ́n kò rí kọ́kọ́rọ́ API tàbí sáfà lórí ẹ̀rọ yìí.
setup-provider = Olùpèsè
setup-model = Àwòṣe
setup-address = Àdírẹ́sì, bíi http://localhost:8080/v1
setup-key = Kọ́kọ́rọ́ API
setup-optional-key = Kọ́kọ́rọ́ API, bí ó bá nílò rẹ̀
setup-type-number = Tẹ ọ̀kan nínú àwọn nọ́ńbà náà.
setup-unlisted-number = Nọ́ńbà yẹn kò sí nínú àkójọ.
setup-more = àti { $count } mìíràn, pẹ̀lú orúkọ
setup-asking = À ń béèrè àwọn àwòṣe lọ́wọ́ { $address }.
setup-anyway = Ṣé kí a lò ó bẹ́ẹ̀?
setup-key-saved = A ti fi kọ́kọ́rọ́ pamọ́. { $place }
setup-saved = A ti fi pamọ́ sínú { $path }.
